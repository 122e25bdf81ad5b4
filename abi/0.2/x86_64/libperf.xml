<abi-corpus version='2.1' architecture='elf-amd-x86_64' soname='libperf.so'>
  <elf-function-symbols>
    <elf-symbol name='libperf_init' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_counts_values__scale' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_cpu_map__cpu' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_cpu_map__default_new' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_cpu_map__dummy_new' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_cpu_map__empty' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_cpu_map__equal' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_cpu_map__get' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_cpu_map__has' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_cpu_map__has_any_cpu' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_cpu_map__has_any_cpu_or_is_empty' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_cpu_map__intersect' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_cpu_map__is_any_cpu_or_is_empty' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_cpu_map__is_empty' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_cpu_map__max' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_cpu_map__merge' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_cpu_map__min' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_cpu_map__new' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_cpu_map__new_any_cpu' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_cpu_map__new_int' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_cpu_map__new_online_cpus' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_cpu_map__nr' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_cpu_map__put' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_cpu_map__read' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evlist__add' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evlist__close' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evlist__delete' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evlist__disable' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evlist__enable' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evlist__exit' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evlist__filter_pollfd' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evlist__init' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evlist__mmap' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evlist__mmap_ops' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evlist__munmap' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evlist__new' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evlist__next' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evlist__next_mmap' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evlist__nr_groups' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evlist__open' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evlist__poll' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evlist__remove' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evlist__set_leader' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evlist__set_maps' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evsel__apply_filter' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evsel__attr' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evsel__close' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evsel__close_cpu' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evsel__cpus' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evsel__delete' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evsel__disable' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evsel__disable_cpu' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evsel__enable' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evsel__enable_cpu' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evsel__enable_thread' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evsel__exit' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evsel__init' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evsel__mmap' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evsel__mmap_base' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evsel__munmap' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evsel__new' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evsel__open' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evsel__read' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_evsel__threads' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_mmap__consume' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_mmap__get' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_mmap__init' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_mmap__mmap' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_mmap__mmap_len' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_mmap__munmap' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_mmap__put' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_mmap__read_done' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_mmap__read_event' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_mmap__read_head' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_mmap__read_init' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_mmap__read_self' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_thread_map__comm' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_thread_map__get' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_thread_map__idx' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_thread_map__new_array' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_thread_map__new_dummy' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_thread_map__nr' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_thread_map__pid' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_thread_map__put' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='perf_thread_map__set_pid' version='LIBPERF_0.0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <elf-variable-symbols>
    <elf-symbol name='page_size' size='4' version='LIBPERF_0.0.1' is-default-version='yes' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-variable-symbols>
  <abi-instr address-size='64' path='../src/libperf/core.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <enum-decl name='libperf_print_level' id='53c8e4dd'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='LIBPERF_ERR' value='0'/>
      <enumerator name='LIBPERF_WARN' value='1'/>
      <enumerator name='LIBPERF_INFO' value='2'/>
      <enumerator name='LIBPERF_DEBUG' value='3'/>
      <enumerator name='LIBPERF_DEBUG2' value='4'/>
      <enumerator name='LIBPERF_DEBUG3' value='5'/>
    </enum-decl>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <class-decl name='__va_list_tag' size-in-bits='192' is-struct='yes' visibility='default' id='d5027220'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='gp_offset' type-id='f0981eeb' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='fp_offset' type-id='f0981eeb' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='overflow_arg_area' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='reg_save_area' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='libperf_print_fn_t' type-id='c8c5af83' id='40353d52'/>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eeb'/>
    <pointer-type-def type-id='d5027220' size-in-bits='64' id='b7f2d5e6'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <pointer-type-def type-id='e8dc7637' size-in-bits='64' id='c8c5af83'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <type-decl name='void' id='48b5725f'/>
    <var-decl name='page_size' type-id='f0981eeb' mangled-name='page_size' visibility='default' elf-symbol-id='page_size@@LIBPERF_0.0.1'/>
    <function-decl name='libperf_init' mangled-name='libperf_init' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='libperf_init@@LIBPERF_0.0.1'>
      <parameter type-id='40353d52' name='logger'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-type size-in-bits='64' id='e8dc7637'>
      <parameter type-id='53c8e4dd'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='b7f2d5e6'/>
      <return type-id='95e97e5e'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='../src/libperf/cpumap.c' language='LANG_C11'>
    <type-decl name='bool' size-in-bits='8' id='c894953d'/>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='8' id='89feb1ec'>
      <subrange length='1' type-id='f0981eec' id='52f813b4'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='160' id='664ac0b7'>
      <subrange length='20' type-id='f0981eec' id='fdca39cf'/>
    </array-type-def>
    <type-decl name='long int' size-in-bits='64' id='95e97e5f'/>
    <type-decl name='short int' size-in-bits='16' id='95e97e60'/>
    <type-decl name='signed char' size-in-bits='8' id='28577a57'/>
    <class-decl name='_IO_FILE' size-in-bits='1728' is-struct='yes' visibility='default' id='ec1ed955'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='_flags' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='_IO_read_ptr' type-id='26a90f95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='_IO_read_end' type-id='26a90f95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='_IO_read_base' type-id='26a90f95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='_IO_write_base' type-id='26a90f95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='_IO_write_ptr' type-id='26a90f95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='_IO_write_end' type-id='26a90f95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='_IO_buf_base' type-id='26a90f95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='_IO_buf_end' type-id='26a90f95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='_IO_save_base' type-id='26a90f95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='_IO_backup_base' type-id='26a90f95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='_IO_save_end' type-id='26a90f95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='_markers' type-id='e4c6fa61' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='_chain' type-id='dca988a5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='_fileno' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='928'>
        <var-decl name='_flags2' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='_old_offset' type-id='79989e9c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='_cur_column' type-id='f0981eed' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1040'>
        <var-decl name='_vtable_offset' type-id='28577a57' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1048'>
        <var-decl name='_shortbuf' type-id='89feb1ec' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='_lock' type-id='cecf4ea7' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='_offset' type-id='724e4de6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1216'>
        <var-decl name='_codecvt' type-id='570f8c59' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1280'>
        <var-decl name='_wide_data' type-id='c65a1f29' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1344'>
        <var-decl name='_freeres_list' type-id='dca988a5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1408'>
        <var-decl name='_freeres_buf' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1472'>
        <var-decl name='__pad5' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1536'>
        <var-decl name='_mode' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1568'>
        <var-decl name='_unused2' type-id='664ac0b7' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='perf_cpu' size-in-bits='16' is-struct='yes' visibility='default' id='5dfe885f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='cpu' type-id='23bd8cb5' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='FILE' type-id='ec1ed955' id='aa12d1ba'/>
    <typedef-decl name='_IO_lock_t' type-id='48b5725f' id='bb4788fa'/>
    <typedef-decl name='__int16_t' type-id='95e97e60' id='03896e23'/>
    <typedef-decl name='__off64_t' type-id='95e97e5f' id='724e4de6'/>
    <typedef-decl name='__off_t' type-id='95e97e5f' id='79989e9c'/>
    <typedef-decl name='int16_t' type-id='03896e23' id='23bd8cb5'/>
    <typedef-decl name='size_t' type-id='f0981eec' id='b59d7dce'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eec'/>
    <type-decl name='unsigned short int' size-in-bits='16' id='f0981eed'/>
    <pointer-type-def type-id='aa12d1ba' size-in-bits='64' id='822cd80b'/>
    <pointer-type-def type-id='ec1ed955' size-in-bits='64' id='dca988a5'/>
    <pointer-type-def type-id='a4036571' size-in-bits='64' id='570f8c59'/>
    <pointer-type-def type-id='bb4788fa' size-in-bits='64' id='cecf4ea7'/>
    <pointer-type-def type-id='010ae0b9' size-in-bits='64' id='e4c6fa61'/>
    <pointer-type-def type-id='79bd3751' size-in-bits='64' id='c65a1f29'/>
    <pointer-type-def type-id='a84c031d' size-in-bits='64' id='26a90f95'/>
    <qualified-type-def type-id='1484b2b6' const='yes' id='36961fcf'/>
    <pointer-type-def type-id='36961fcf' size-in-bits='64' id='d354357f'/>
    <pointer-type-def type-id='1484b2b6' size-in-bits='64' id='d734549c'/>
    <pointer-type-def type-id='d734549c' size-in-bits='64' id='7d615a82'/>
    <class-decl name='_IO_codecvt' is-struct='yes' visibility='default' is-declaration-only='yes' id='a4036571'/>
    <class-decl name='_IO_marker' is-struct='yes' visibility='default' is-declaration-only='yes' id='010ae0b9'/>
    <class-decl name='_IO_wide_data' is-struct='yes' visibility='default' is-declaration-only='yes' id='79bd3751'/>
    <class-decl name='perf_cpu_map' is-struct='yes' visibility='default' is-declaration-only='yes' id='1484b2b6'/>
    <function-decl name='perf_cpu_map__new' mangled-name='perf_cpu_map__new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_cpu_map__new@@LIBPERF_0.0.1'>
      <parameter type-id='80f4b756' name='list'/>
      <return type-id='d734549c'/>
    </function-decl>
    <function-decl name='perf_cpu_map__new_int' mangled-name='perf_cpu_map__new_int' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_cpu_map__new_int@@LIBPERF_0.0.1'>
      <parameter type-id='95e97e5e' name='cpu'/>
      <return type-id='d734549c'/>
    </function-decl>
    <function-decl name='perf_cpu_map__new_any_cpu' mangled-name='perf_cpu_map__new_any_cpu' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_cpu_map__new_any_cpu@@LIBPERF_0.0.1'>
      <return type-id='d734549c'/>
    </function-decl>
    <function-decl name='perf_cpu_map__new_online_cpus' mangled-name='perf_cpu_map__new_online_cpus' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_cpu_map__new_online_cpus@@LIBPERF_0.0.1'>
      <return type-id='d734549c'/>
    </function-decl>
    <function-decl name='perf_cpu_map__dummy_new' mangled-name='perf_cpu_map__dummy_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_cpu_map__dummy_new@@LIBPERF_0.0.1'>
      <return type-id='d734549c'/>
    </function-decl>
    <function-decl name='perf_cpu_map__read' mangled-name='perf_cpu_map__read' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_cpu_map__read@@LIBPERF_0.0.1'>
      <parameter type-id='822cd80b' name='file'/>
      <return type-id='d734549c'/>
    </function-decl>
    <function-decl name='perf_cpu_map__intersect' mangled-name='perf_cpu_map__intersect' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_cpu_map__intersect@@LIBPERF_0.0.1'>
      <parameter type-id='d734549c' name='a'/>
      <parameter type-id='d734549c' name='b'/>
      <return type-id='d734549c'/>
    </function-decl>
    <function-decl name='perf_cpu_map__merge' mangled-name='perf_cpu_map__merge' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_cpu_map__merge@@LIBPERF_0.0.1'>
      <parameter type-id='7d615a82' name='map'/>
      <parameter type-id='d734549c' name='other'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='perf_cpu_map__get' mangled-name='perf_cpu_map__get' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_cpu_map__get@@LIBPERF_0.0.1'>
      <parameter type-id='d734549c' name='map'/>
      <return type-id='d734549c'/>
    </function-decl>
    <function-decl name='perf_cpu_map__put' mangled-name='perf_cpu_map__put' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_cpu_map__put@@LIBPERF_0.0.1'>
      <parameter type-id='d734549c' name='map'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='perf_cpu_map__nr' mangled-name='perf_cpu_map__nr' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_cpu_map__nr@@LIBPERF_0.0.1'>
      <parameter type-id='d354357f' name='map'/>
      <return type-id='f0981eeb'/>
    </function-decl>
    <function-decl name='rs_libperf_cpu' mangled-name='perf_cpu_map__cpu' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_cpu_map__cpu@@LIBPERF_0.0.1'>
      <parameter type-id='d354357f' name='map'/>
      <parameter type-id='f0981eeb' name='index'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_libperf_min' mangled-name='perf_cpu_map__min' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_cpu_map__min@@LIBPERF_0.0.1'>
      <parameter type-id='d354357f' name='map'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_libperf_max' mangled-name='perf_cpu_map__max' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_cpu_map__max@@LIBPERF_0.0.1'>
      <parameter type-id='d354357f' name='map'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='perf_cpu_map__has' mangled-name='perf_cpu_map__has' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_cpu_map__has@@LIBPERF_0.0.1'>
      <parameter type-id='d354357f' name='map'/>
      <parameter type-id='5dfe885f' name='cpu'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='perf_cpu_map__equal' mangled-name='perf_cpu_map__equal' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_cpu_map__equal@@LIBPERF_0.0.1'>
      <parameter type-id='d354357f' name='a'/>
      <parameter type-id='d354357f' name='b'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='perf_cpu_map__is_empty' mangled-name='perf_cpu_map__is_empty' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_cpu_map__is_empty@@LIBPERF_0.0.1'>
      <parameter type-id='d354357f' name='map'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='perf_cpu_map__has_any_cpu' mangled-name='perf_cpu_map__has_any_cpu' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_cpu_map__has_any_cpu@@LIBPERF_0.0.1'>
      <parameter type-id='d354357f' name='map'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='perf_cpu_map__has_any_cpu_or_is_empty' mangled-name='perf_cpu_map__has_any_cpu_or_is_empty' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_cpu_map__has_any_cpu_or_is_empty@@LIBPERF_0.0.1'>
      <parameter type-id='d354357f' name='map'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='perf_cpu_map__empty' mangled-name='perf_cpu_map__empty' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_cpu_map__empty@@LIBPERF_0.0.1'>
      <parameter type-id='d354357f' name='map'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='perf_cpu_map__is_any_cpu_or_is_empty' mangled-name='perf_cpu_map__is_any_cpu_or_is_empty' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_cpu_map__is_any_cpu_or_is_empty@@LIBPERF_0.0.1'>
      <parameter type-id='d354357f' name='map'/>
      <return type-id='c894953d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../src/libperf/evlist.c' language='LANG_C11'>
    <array-type-def dimensions='1' type-id='d3130597' size-in-bits='1152' id='32277d47'>
      <subrange length='18' type-id='f0981eec' id='489127f2'/>
    </array-type-def>
    <class-decl name='perf_event_attr' size-in-bits='1024' is-struct='yes' visibility='default' id='e57536d9'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='type' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='size' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='config' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='' type-id='ac5ab595' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='sample_type' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='read_format' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='disabled' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='321'>
        <var-decl name='inherit' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='322'>
        <var-decl name='pinned' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='323'>
        <var-decl name='exclusive' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='324'>
        <var-decl name='exclude_user' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='325'>
        <var-decl name='exclude_kernel' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='326'>
        <var-decl name='exclude_hv' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='327'>
        <var-decl name='exclude_idle' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='328'>
        <var-decl name='mmap' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='329'>
        <var-decl name='comm' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='330'>
        <var-decl name='freq' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='331'>
        <var-decl name='inherit_stat' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='332'>
        <var-decl name='enable_on_exec' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='333'>
        <var-decl name='task' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='334'>
        <var-decl name='watermark' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='335'>
        <var-decl name='precise_ip' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='337'>
        <var-decl name='mmap_data' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='338'>
        <var-decl name='sample_id_all' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='339'>
        <var-decl name='exclude_host' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='340'>
        <var-decl name='exclude_guest' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='341'>
        <var-decl name='exclude_callchain_kernel' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='342'>
        <var-decl name='exclude_callchain_user' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='343'>
        <var-decl name='mmap2' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='344'>
        <var-decl name='comm_exec' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='345'>
        <var-decl name='use_clockid' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='346'>
        <var-decl name='context_switch' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='347'>
        <var-decl name='write_backward' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='348'>
        <var-decl name='namespaces' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='349'>
        <var-decl name='ksymbol' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='350'>
        <var-decl name='bpf_event' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='351'>
        <var-decl name='aux_output' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='cgroup' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='353'>
        <var-decl name='text_poke' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='354'>
        <var-decl name='build_id' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='355'>
        <var-decl name='inherit_thread' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='356'>
        <var-decl name='remove_on_exec' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='357'>
        <var-decl name='sigtrap' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='358'>
        <var-decl name='__reserved_1' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='' type-id='ac5ab596' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='bp_type' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='' type-id='ac5ab597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='' type-id='ac5ab598' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='branch_sample_type' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='sample_regs_user' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='sample_stack_user' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='736'>
        <var-decl name='clockid' type-id='3158a266' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='sample_regs_intr' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='aux_watermark' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='864'>
        <var-decl name='sample_max_stack' type-id='d315442e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='880'>
        <var-decl name='__reserved_2' type-id='d315442e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='aux_sample_size' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='928'>
        <var-decl name='__reserved_3' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='sig_data' type-id='d3130597' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='perf_evlist' size-in-bits='832' is-struct='yes' visibility='default' id='34c63f54'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='nr_entries' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='user_requested_cpus' type-id='d734549c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='all_cpus' type-id='d734549c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='threads' type-id='2e455400' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='nr_mmaps' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='mmap_len' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='mmap' type-id='bf6395d2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='mmap_ovw' type-id='bf6395d2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='mmap_first' type-id='bf6395d2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='mmap_ovw_first' type-id='bf6395d2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='first' type-id='35ef059a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='last' type-id='35ef059a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='mapping' type-id='4be8bd8d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='perf_evsel' size-in-bits='2112' is-struct='yes' visibility='default' id='cf99f7fc'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='private_next' type-id='35ef059a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='private_previous' type-id='35ef059a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='' type-id='ac5ab599' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1280'>
        <var-decl name='cpus' type-id='d734549c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1344'>
        <var-decl name='private_event' type-id='f960734d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1408'>
        <var-decl name='threads' type-id='2e455400' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1472'>
        <var-decl name='private_unused' type-id='e4a26562' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1792'>
        <var-decl name='leader' type-id='35ef059a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1856'>
        <var-decl name='private_unused_too' type-id='24ae0315' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1984'>
        <var-decl name='nr_members' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2016'>
        <var-decl name='private_mapped' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2048'>
        <var-decl name='idx' type-id='95e97e5e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='perf_mmap' size-in-bits='832' is-struct='yes' visibility='default' id='3ab47fd4'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='base' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='mask' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='fd' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='cpu' type-id='5dfe885f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='refcnt' type-id='f0981eeb' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='prev' type-id='91ce1af9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='start' type-id='91ce1af9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='end' type-id='91ce1af9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='overwrite' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='flush' type-id='91ce1af9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='unmap_cb' type-id='7a871183' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='next' type-id='bf6395d2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='ring' type-id='1f6b23c9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='' type-id='ac5ab59a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='event_copy_sz' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_event' size-in-bits='3904' is-struct='yes' visibility='default' id='2a7e355d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='attr' type-id='7618ee9f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2048'>
        <var-decl name='layout' type-id='1eb7e385' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2688'>
        <var-decl name='name' type-id='26a90f95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2752'>
        <var-decl name='filter' type-id='26a90f95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2816'>
        <var-decl name='probe' type-id='26a90f95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2880'>
        <var-decl name='pmu_cpus' type-id='a2b3c68e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2944'>
        <var-decl name='leader' type-id='f960734d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3008'>
        <var-decl name='next_member' type-id='f960734d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3072'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3104'>
        <var-decl name='channel' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3136'>
        <var-decl name='index' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3200'>
        <var-decl name='is_uprobe' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3232'>
        <var-decl name='refusal' type-id='e2a8f549' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3328'>
        <var-decl name='rows' type-id='a2b3c68e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3392'>
        <var-decl name='cells' type-id='e7f43f72' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3584'>
        <var-decl name='enabled' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3592'>
        <var-decl name='was_disabled' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3648'>
        <var-decl name='swap_guards' type-id='e7f43f73' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3840'>
        <var-decl name='opener' type-id='70845d25' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_event_cell' size-in-bits='768' is-struct='yes' visibility='default' id='ed514b9e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='fd' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='cpu' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='tid' type-id='587f89d2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='awaits_cpu' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='104'>
        <var-decl name='reopening' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='112'>
        <var-decl name='counts_opener' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='position' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='group_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='ring' type-id='1f6b23c9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='own_ring' type-id='1f6b23c9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='carried' type-id='fff79c35' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_field_position' size-in-bits='16' is-struct='yes' visibility='default' id='cf600645'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='in_sample' type-id='b96825af' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='8'>
        <var-decl name='from_end' type-id='b96825af' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_layout' size-in-bits='640' is-struct='yes' visibility='default' id='1eb7e385'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='sample_type' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='read_format' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='branch_sample_type' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='user_regs_mask' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='intr_regs_mask' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='period' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='tid' type-id='cf600645' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='400'>
        <var-decl name='time' type-id='cf600645' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='id' type-id='cf600645' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='432'>
        <var-decl name='cpu' type-id='cf600645' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='fixed_words' type-id='b96825af' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='456'>
        <var-decl name='trailer_words' type-id='b96825af' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='464'>
        <var-decl name='user_regs_count' type-id='b96825af' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='472'>
        <var-decl name='intr_regs_count' type-id='b96825af' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='reserved' type-id='736fb5aa' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_reading' size-in-bits='384' is-struct='yes' visibility='default' id='fff79c35'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='value' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='enabled' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='running' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='lost' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='group_size' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_swap_guard' size-in-bits='64' is-struct='yes' visibility='default' id='32b49e4e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='tid' type-id='587f89d2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='fd' type-id='95e97e5e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='__anonymous_struct__1' size-in-bits='192' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f72'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='items' type-id='c89b64d4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='capacity' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='__anonymous_struct__2' size-in-bits='192' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f73'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='items' type-id='eb357eb4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='capacity' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='__anonymous_struct__' size-in-bits='1152' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f74'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='first_words' type-id='b316cf0d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='config3' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='config4' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__pid_t' type-id='95e97e5e' id='3629bad8'/>
    <typedef-decl name='__s32' type-id='95e97e5e' id='3158a266'/>
    <typedef-decl name='__u16' type-id='f0981eed' id='d315442e'/>
    <typedef-decl name='__u32' type-id='f0981eeb' id='3f1a6b60'/>
    <typedef-decl name='__u64' type-id='f0981eee' id='d3130597'/>
    <typedef-decl name='__uint32_t' type-id='f0981eeb' id='62f1140c'/>
    <typedef-decl name='__uint64_t' type-id='f0981eec' id='8910171f'/>
    <typedef-decl name='__uint8_t' type-id='002ac4a6' id='c51d6389'/>
    <typedef-decl name='libperf_unmap_cb_t' type-id='14620faf' id='7a871183'/>
    <typedef-decl name='pid_t' type-id='3629bad8' id='587f89d2'/>
    <typedef-decl name='u64' type-id='9c313c2d' id='91ce1af9'/>
    <typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <typedef-decl name='uint8_t' type-id='c51d6389' id='b96825af'/>
    <array-type-def dimensions='1' type-id='8f92235e' size-in-bits='160' id='736fb5aa'>
      <subrange length='5' type-id='f0981eec' id='53010e10'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='1024' id='b316cf0d'>
      <subrange length='16' type-id='f0981eec' id='848d0938'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='2048' id='c830a673'>
      <subrange length='32' type-id='f0981eec' id='ae5bde82'/>
    </array-type-def>
    <union-decl name='rs_attr' size-in-bits='2048' visibility='default' id='7618ee9f'>
      <data-member access='public'>
        <var-decl name='attr' type-id='e57536d9' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='newer' type-id='e7f43f74' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='words' type-id='c830a673' visibility='default'/>
      </data-member>
    </union-decl>
    <union-decl name='__anonymous_union__3' size-in-bits='32' is-anonymous='yes' visibility='default' id='ac5ab596'>
      <data-member access='public'>
        <var-decl name='wakeup_events' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='wakeup_watermark' type-id='3f1a6b60' visibility='default'/>
      </data-member>
    </union-decl>
    <union-decl name='__anonymous_union__4' size-in-bits='64' is-anonymous='yes' visibility='default' id='ac5ab597'>
      <data-member access='public'>
        <var-decl name='bp_addr' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='kprobe_func' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='uprobe_path' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='config1' type-id='d3130597' visibility='default'/>
      </data-member>
    </union-decl>
    <union-decl name='__anonymous_union__5' size-in-bits='64' is-anonymous='yes' visibility='default' id='ac5ab598'>
      <data-member access='public'>
        <var-decl name='bp_len' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='kprobe_addr' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='probe_offset' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='config2' type-id='d3130597' visibility='default'/>
      </data-member>
    </union-decl>
    <union-decl name='__anonymous_union__2' size-in-bits='64' is-anonymous='yes' visibility='default' id='ac5ab595'>
      <data-member access='public'>
        <var-decl name='sample_period' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='sample_freq' type-id='d3130597' visibility='default'/>
      </data-member>
    </union-decl>
    <union-decl name='__anonymous_union__1' size-in-bits='1152' is-anonymous='yes' visibility='default' id='ac5ab599'>
      <data-member access='public'>
        <var-decl name='attr' type-id='e57536d9' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='private_attr_room' type-id='32277d47' visibility='default'/>
      </data-member>
    </union-decl>
    <union-decl name='__anonymous_union__' size-in-bits='64' is-anonymous='yes' visibility='default' id='ac5ab59a'>
      <data-member access='public'>
        <var-decl name='event_copy' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='private_padding' type-id='91ce1af9' visibility='default'/>
      </data-member>
    </union-decl>
    <type-decl name='unsigned char' size-in-bits='8' id='002ac4a6'/>
    <type-decl name='unsigned long long int' size-in-bits='64' id='f0981eee'/>
    <array-type-def dimensions='1' type-id='eaa32e2f' size-in-bits='128' id='24ae0315'>
      <subrange length='2' type-id='f0981eec' id='52efc4ef'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='eaa32e2f' size-in-bits='320' id='e4a26562'>
      <subrange length='5' type-id='f0981eec' id='53010e10'/>
    </array-type-def>
    <pointer-type-def type-id='34c63f54' size-in-bits='64' id='dce03a52'/>
    <pointer-type-def type-id='cf99f7fc' size-in-bits='64' id='35ef059a'/>
    <pointer-type-def type-id='3ab47fd4' size-in-bits='64' id='bf6395d2'/>
    <pointer-type-def type-id='f66c0c82' size-in-bits='64' id='2e455400'/>
    <pointer-type-def type-id='0aa8dbf8' size-in-bits='64' id='a2b3c68e'/>
    <pointer-type-def type-id='2a7e355d' size-in-bits='64' id='f960734d'/>
    <pointer-type-def type-id='ed514b9e' size-in-bits='64' id='c89b64d4'/>
    <pointer-type-def type-id='2bab477d' size-in-bits='64' id='4be8bd8d'/>
    <pointer-type-def type-id='52d36d41' size-in-bits='64' id='1f6b23c9'/>
    <pointer-type-def type-id='32b49e4e' size-in-bits='64' id='eb357eb4'/>
    <pointer-type-def type-id='9448e805' size-in-bits='64' id='70845d25'/>
    <pointer-type-def type-id='fc975a1b' size-in-bits='64' id='14620faf'/>
    <class-decl name='perf_cpu_map' is-struct='yes' visibility='default' is-declaration-only='yes' id='1484b2b7'/>
    <class-decl name='perf_thread_map' is-struct='yes' visibility='default' is-declaration-only='yes' id='f66c0c82'/>
    <class-decl name='rs_cpus' is-struct='yes' visibility='default' is-declaration-only='yes' id='0aa8dbf8'/>
    <class-decl name='rs_evlist_mapping' is-struct='yes' visibility='default' is-declaration-only='yes' id='2bab477d'/>
    <class-decl name='rs_ring' size-in-bits='960' is-struct='yes' visibility='default' id='52d36d41'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='page' type-id='4b860c99' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='records' type-id='5612cd92' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='aux' type-id='5612cd92' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='scratch' type-id='26a90f95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='batch_end' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='span_position' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='span_start' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='damaged' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='584'>
        <var-decl name='overwrite' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='592'>
        <var-decl name='aux_overwrite' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='600'>
        <var-decl name='paused' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='cpu' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='800'>
        <var-decl name='tid' type-id='587f89d2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='mapper' type-id='587f89d2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='864'>
        <var-decl name='channel' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_thread_token' is-struct='yes' visibility='default' is-declaration-only='yes' id='9448e805'/>
    <class-decl name='rs_refusal' is-struct='yes' visibility='default' is-declaration-only='yes' id='e2a8f549'/>
    <function-decl name='perf_evlist__init' mangled-name='perf_evlist__init' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evlist__init@@LIBPERF_0.0.1'>
      <parameter type-id='dce03a52' name='evlist'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='perf_evlist__new' mangled-name='perf_evlist__new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evlist__new@@LIBPERF_0.0.1'>
      <return type-id='dce03a52'/>
    </function-decl>
    <function-decl name='perf_evlist__exit' mangled-name='perf_evlist__exit' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evlist__exit@@LIBPERF_0.0.1'>
      <parameter type-id='dce03a52' name='evlist'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='perf_evlist__delete' mangled-name='perf_evlist__delete' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evlist__delete@@LIBPERF_0.0.1'>
      <parameter type-id='dce03a52' name='evlist'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='perf_evlist__add' mangled-name='perf_evlist__add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evlist__add@@LIBPERF_0.0.1'>
      <parameter type-id='dce03a52' name='evlist'/>
      <parameter type-id='35ef059a' name='evsel'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='perf_evlist__remove' mangled-name='perf_evlist__remove' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evlist__remove@@LIBPERF_0.0.1'>
      <parameter type-id='dce03a52' name='evlist'/>
      <parameter type-id='35ef059a' name='evsel'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='perf_evlist__next' mangled-name='perf_evlist__next' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evlist__next@@LIBPERF_0.0.1'>
      <parameter type-id='dce03a52' name='evlist'/>
      <parameter type-id='35ef059a' name='previous'/>
      <return type-id='35ef059a'/>
    </function-decl>
    <function-decl name='perf_evlist__set_maps' mangled-name='perf_evlist__set_maps' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evlist__set_maps@@LIBPERF_0.0.1'>
      <parameter type-id='dce03a52' name='evlist'/>
      <parameter type-id='d734549c' name='cpus'/>
      <parameter type-id='2e455400' name='threads'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='perf_evlist__set_leader' mangled-name='perf_evlist__set_leader' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evlist__set_leader@@LIBPERF_0.0.1'>
      <parameter type-id='dce03a52' name='evlist'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='perf_evlist__nr_groups' mangled-name='perf_evlist__nr_groups' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evlist__nr_groups@@LIBPERF_0.0.1'>
      <parameter type-id='dce03a52' name='evlist'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='perf_evlist__open' mangled-name='perf_evlist__open' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evlist__open@@LIBPERF_0.0.1'>
      <parameter type-id='dce03a52' name='evlist'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='perf_evlist__close' mangled-name='perf_evlist__close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evlist__close@@LIBPERF_0.0.1'>
      <parameter type-id='dce03a52' name='evlist'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='perf_evlist__enable' mangled-name='perf_evlist__enable' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evlist__enable@@LIBPERF_0.0.1'>
      <parameter type-id='dce03a52' name='evlist'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='perf_evlist__disable' mangled-name='perf_evlist__disable' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evlist__disable@@LIBPERF_0.0.1'>
      <parameter type-id='dce03a52' name='evlist'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-type size-in-bits='64' id='fc975a1b'>
      <parameter type-id='bf6395d2'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='../src/libperf/evlist_mmap.c' language='LANG_C11'>
    <array-type-def dimensions='1' type-id='8f048e17' size-in-bits='7424' id='10427e1f'>
      <subrange length='928' type-id='f0981eec' id='87239db2'/>
    </array-type-def>
    <type-decl name='long long int' size-in-bits='64' id='95e97e61'/>
    <class-decl name='perf_event_mmap_page' size-in-bits='8704' is-struct='yes' visibility='default' id='a752caf1'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='version' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='compat_version' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='lock' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='index' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='offset' type-id='49659421' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='time_enabled' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='time_running' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='' type-id='ac5ab59b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='pmc_width' type-id='d315442e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='400'>
        <var-decl name='time_shift' type-id='d315442e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='time_mult' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='time_offset' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='time_zero' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='size' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='608'>
        <var-decl name='__reserved_1' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='time_cycles' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='time_mask' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='__reserved' type-id='10427e1f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='8192'>
        <var-decl name='data_head' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='8256'>
        <var-decl name='data_tail' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='8320'>
        <var-decl name='data_offset' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='8384'>
        <var-decl name='data_size' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='8448'>
        <var-decl name='aux_head' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='8512'>
        <var-decl name='aux_tail' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='8576'>
        <var-decl name='aux_offset' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='8640'>
        <var-decl name='aux_size' type-id='d3130597' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='perf_evlist_mmap_ops' size-in-bits='192' is-struct='yes' visibility='default' id='a9a5aee9'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='idx' type-id='50486f5f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='get' type-id='023d6b80' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='mmap' type-id='83ead711' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='perf_mmap_param' size-in-bits='64' is-struct='yes' visibility='default' id='8de7cb2e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='prot' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='mask' type-id='95e97e5e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_area' size-in-bits='128' is-struct='yes' visibility='default' id='5612cd92'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='data' type-id='26a90f95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_ring' size-in-bits='960' is-struct='yes' visibility='default' id='52d36d41'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='page' type-id='4b860c99' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='records' type-id='5612cd92' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='aux' type-id='5612cd92' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='scratch' type-id='26a90f95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='batch_end' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='span_position' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='span_start' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='damaged' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='584'>
        <var-decl name='overwrite' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='592'>
        <var-decl name='aux_overwrite' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='600'>
        <var-decl name='paused' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='cpu' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='800'>
        <var-decl name='tid' type-id='587f89d2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='mapper' type-id='587f89d2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='864'>
        <var-decl name='channel' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='__anonymous_struct__' size-in-bits='64' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f75'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='cap_bit0' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1'>
        <var-decl name='cap_bit0_is_deprecated' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2'>
        <var-decl name='cap_user_rdpmc' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3'>
        <var-decl name='cap_user_time' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='4'>
        <var-decl name='cap_user_time_zero' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='5'>
        <var-decl name='cap_user_time_short' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='6'>
        <var-decl name='cap_____res' type-id='d3130597' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__s64' type-id='95e97e61' id='49659421'/>
    <typedef-decl name='__u8' type-id='002ac4a6' id='8f048e17'/>
    <typedef-decl name='perf_evlist_mmap__cb_get_t' type-id='77c9ab81' id='023d6b80'/>
    <typedef-decl name='perf_evlist_mmap__cb_idx_t' type-id='1c6162d2' id='50486f5f'/>
    <typedef-decl name='perf_evlist_mmap__cb_mmap_t' type-id='f130b918' id='83ead711'/>
    <union-decl name='__anonymous_union__' size-in-bits='64' is-anonymous='yes' visibility='default' id='ac5ab59b'>
      <data-member access='public'>
        <var-decl name='capabilities' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='' type-id='e7f43f75' visibility='default'/>
      </data-member>
    </union-decl>
    <pointer-type-def type-id='7d34647e' size-in-bits='64' id='f130b918'/>
    <pointer-type-def type-id='a752caf1' size-in-bits='64' id='4b860c99'/>
    <pointer-type-def type-id='a9a5aee9' size-in-bits='64' id='f1279631'/>
    <pointer-type-def type-id='3004203d' size-in-bits='64' id='77c9ab81'/>
    <pointer-type-def type-id='8de7cb2e' size-in-bits='64' id='75a8bcc4'/>
    <pointer-type-def type-id='296802a0' size-in-bits='64' id='1c6162d2'/>
    <class-decl name='perf_cpu_map' is-struct='yes' visibility='default' is-declaration-only='yes' id='1484b2b8'/>
    <class-decl name='perf_thread_map' is-struct='yes' visibility='default' is-declaration-only='yes' id='f66c0c83'/>
    <class-decl name='rs_cpus' is-struct='yes' visibility='default' is-declaration-only='yes' id='0aa8dbf9'/>
    <class-decl name='rs_thread_token' is-struct='yes' visibility='default' is-declaration-only='yes' id='9448e806'/>
    <function-decl name='perf_evlist__mmap_ops' mangled-name='perf_evlist__mmap_ops' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evlist__mmap_ops@@LIBPERF_0.0.1'>
      <parameter type-id='dce03a52' name='evlist'/>
      <parameter type-id='f1279631' name='ops'/>
      <parameter type-id='75a8bcc4' name='param'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='perf_evlist__mmap' mangled-name='perf_evlist__mmap' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evlist__mmap@@LIBPERF_0.0.1'>
      <parameter type-id='dce03a52' name='evlist'/>
      <parameter type-id='95e97e5e' name='pages'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='perf_evlist__munmap' mangled-name='perf_evlist__munmap' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evlist__munmap@@LIBPERF_0.0.1'>
      <parameter type-id='dce03a52' name='evlist'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='perf_evlist__next_mmap' mangled-name='perf_evlist__next_mmap' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evlist__next_mmap@@LIBPERF_0.0.1'>
      <parameter type-id='dce03a52' name='evlist'/>
      <parameter type-id='bf6395d2' name='previous'/>
      <parameter type-id='c894953d' name='overwrite'/>
      <return type-id='bf6395d2'/>
    </function-decl>
    <function-decl name='perf_evlist__poll' mangled-name='perf_evlist__poll' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evlist__poll@@LIBPERF_0.0.1'>
      <parameter type-id='dce03a52' name='evlist'/>
      <parameter type-id='95e97e5e' name='timeout_ms'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='perf_evlist__filter_pollfd' mangled-name='perf_evlist__filter_pollfd' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evlist__filter_pollfd@@LIBPERF_0.0.1'>
      <parameter type-id='dce03a52' name='evlist'/>
      <parameter type-id='95e97e60' name='mask'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-type size-in-bits='64' id='7d34647e'>
      <parameter type-id='bf6395d2'/>
      <parameter type-id='75a8bcc4'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='5dfe885f'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='3004203d'>
      <parameter type-id='dce03a52'/>
      <parameter type-id='c894953d'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='bf6395d2'/>
    </function-type>
    <function-type size-in-bits='64' id='296802a0'>
      <parameter type-id='dce03a52'/>
      <parameter type-id='35ef059a'/>
      <parameter type-id='75a8bcc4'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='../src/libperf/evsel.c' language='LANG_C11'>
    <class-decl name='perf_counts_values' size-in-bits='320' is-struct='yes' visibility='default' id='726a541a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='' type-id='ac5ab59c' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='__anonymous_struct__' size-in-bits='320' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f76'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='val' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='ena' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='run' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='lost' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__s8' type-id='28577a57' id='8af57d41'/>
    <array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='320' id='81c40843'>
      <subrange length='5' type-id='f0981eec' id='53010e10'/>
    </array-type-def>
    <union-decl name='__anonymous_union__5' size-in-bits='320' is-anonymous='yes' visibility='default' id='ac5ab59c'>
      <data-member access='public'>
        <var-decl name='' type-id='e7f43f76' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='values' type-id='81c40843' visibility='default'/>
      </data-member>
    </union-decl>
    <pointer-type-def type-id='8af57d41' size-in-bits='64' id='519747f6'/>
    <pointer-type-def type-id='726a541a' size-in-bits='64' id='9f0b1bf8'/>
    <pointer-type-def type-id='e57536d9' size-in-bits='64' id='20862e61'/>
    <function-decl name='perf_evsel__init' mangled-name='perf_evsel__init' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evsel__init@@LIBPERF_0.0.1'>
      <parameter type-id='35ef059a' name='evsel'/>
      <parameter type-id='20862e61' name='attr'/>
      <parameter type-id='95e97e5e' name='index'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='perf_evsel__new' mangled-name='perf_evsel__new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evsel__new@@LIBPERF_0.0.1'>
      <parameter type-id='20862e61' name='attr'/>
      <return type-id='35ef059a'/>
    </function-decl>
    <function-decl name='perf_evsel__exit' mangled-name='perf_evsel__exit' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evsel__exit@@LIBPERF_0.0.1'>
      <parameter type-id='35ef059a' name='evsel'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='perf_evsel__delete' mangled-name='perf_evsel__delete' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evsel__delete@@LIBPERF_0.0.1'>
      <parameter type-id='35ef059a' name='evsel'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='perf_evsel__open' mangled-name='perf_evsel__open' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evsel__open@@LIBPERF_0.0.1'>
      <parameter type-id='35ef059a' name='evsel'/>
      <parameter type-id='d734549c' name='cpus'/>
      <parameter type-id='2e455400' name='threads'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='perf_evsel__close' mangled-name='perf_evsel__close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evsel__close@@LIBPERF_0.0.1'>
      <parameter type-id='35ef059a' name='evsel'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='perf_evsel__close_cpu' mangled-name='perf_evsel__close_cpu' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evsel__close_cpu@@LIBPERF_0.0.1'>
      <parameter type-id='35ef059a' name='evsel'/>
      <parameter type-id='95e97e5e' name='cpu_index'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='perf_evsel__enable' mangled-name='perf_evsel__enable' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evsel__enable@@LIBPERF_0.0.1'>
      <parameter type-id='35ef059a' name='evsel'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='perf_evsel__disable' mangled-name='perf_evsel__disable' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evsel__disable@@LIBPERF_0.0.1'>
      <parameter type-id='35ef059a' name='evsel'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='perf_evsel__apply_filter' mangled-name='perf_evsel__apply_filter' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evsel__apply_filter@@LIBPERF_0.0.1'>
      <parameter type-id='35ef059a' name='evsel'/>
      <parameter type-id='80f4b756' name='filter'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='perf_evsel__enable_cpu' mangled-name='perf_evsel__enable_cpu' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evsel__enable_cpu@@LIBPERF_0.0.1'>
      <parameter type-id='35ef059a' name='evsel'/>
      <parameter type-id='95e97e5e' name='cpu_index'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='perf_evsel__disable_cpu' mangled-name='perf_evsel__disable_cpu' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evsel__disable_cpu@@LIBPERF_0.0.1'>
      <parameter type-id='35ef059a' name='evsel'/>
      <parameter type-id='95e97e5e' name='cpu_index'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='perf_evsel__enable_thread' mangled-name='perf_evsel__enable_thread' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evsel__enable_thread@@LIBPERF_0.0.1'>
      <parameter type-id='35ef059a' name='evsel'/>
      <parameter type-id='95e97e5e' name='thread_index'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='perf_evsel__read' mangled-name='perf_evsel__read' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evsel__read@@LIBPERF_0.0.1'>
      <parameter type-id='35ef059a' name='evsel'/>
      <parameter type-id='95e97e5e' name='cpu_index'/>
      <parameter type-id='95e97e5e' name='thread_index'/>
      <parameter type-id='9f0b1bf8' name='values'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='perf_counts_values__scale' mangled-name='perf_counts_values__scale' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_counts_values__scale@@LIBPERF_0.0.1'>
      <parameter type-id='9f0b1bf8' name='values'/>
      <parameter type-id='c894953d' name='scale'/>
      <parameter type-id='519747f6' name='scaled'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='perf_evsel__mmap' mangled-name='perf_evsel__mmap' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evsel__mmap@@LIBPERF_0.0.1'>
      <parameter type-id='35ef059a' name='evsel'/>
      <parameter type-id='95e97e5e' name='pages'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='perf_evsel__munmap' mangled-name='perf_evsel__munmap' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evsel__munmap@@LIBPERF_0.0.1'>
      <parameter type-id='35ef059a' name='evsel'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='perf_evsel__mmap_base' mangled-name='perf_evsel__mmap_base' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evsel__mmap_base@@LIBPERF_0.0.1'>
      <parameter type-id='35ef059a' name='evsel'/>
      <parameter type-id='95e97e5e' name='cpu_index'/>
      <parameter type-id='95e97e5e' name='thread_index'/>
      <return type-id='eaa32e2f'/>
    </function-decl>
    <function-decl name='perf_evsel__cpus' mangled-name='perf_evsel__cpus' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evsel__cpus@@LIBPERF_0.0.1'>
      <parameter type-id='35ef059a' name='evsel'/>
      <return type-id='d734549c'/>
    </function-decl>
    <function-decl name='perf_evsel__threads' mangled-name='perf_evsel__threads' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evsel__threads@@LIBPERF_0.0.1'>
      <parameter type-id='35ef059a' name='evsel'/>
      <return type-id='2e455400'/>
    </function-decl>
    <function-decl name='perf_evsel__attr' mangled-name='perf_evsel__attr' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_evsel__attr@@LIBPERF_0.0.1'>
      <parameter type-id='35ef059a' name='evsel'/>
      <return type-id='20862e61'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../src/libperf/mmap.c' language='LANG_C11'>
    <pointer-type-def type-id='de550f58' size-in-bits='64' id='2bf16f59'/>
    <union-decl name='perf_event' visibility='default' is-declaration-only='yes' id='de550f58'/>
    <function-decl name='perf_mmap__init' mangled-name='perf_mmap__init' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_mmap__init@@LIBPERF_0.0.1'>
      <parameter type-id='bf6395d2' name='map'/>
      <parameter type-id='bf6395d2' name='previous'/>
      <parameter type-id='c894953d' name='overwrite'/>
      <parameter type-id='7a871183' name='unmap_cb'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='perf_mmap__mmap' mangled-name='perf_mmap__mmap' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_mmap__mmap@@LIBPERF_0.0.1'>
      <parameter type-id='bf6395d2' name='map'/>
      <parameter type-id='75a8bcc4' name='param'/>
      <parameter type-id='95e97e5e' name='fd'/>
      <parameter type-id='5dfe885f' name='cpu'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='perf_mmap__munmap' mangled-name='perf_mmap__munmap' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_mmap__munmap@@LIBPERF_0.0.1'>
      <parameter type-id='bf6395d2' name='map'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='perf_mmap__get' mangled-name='perf_mmap__get' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_mmap__get@@LIBPERF_0.0.1'>
      <parameter type-id='bf6395d2' name='map'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='perf_mmap__put' mangled-name='perf_mmap__put' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_mmap__put@@LIBPERF_0.0.1'>
      <parameter type-id='bf6395d2' name='map'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='perf_mmap__mmap_len' mangled-name='perf_mmap__mmap_len' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_mmap__mmap_len@@LIBPERF_0.0.1'>
      <parameter type-id='bf6395d2' name='map'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='perf_mmap__read_head' mangled-name='perf_mmap__read_head' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_mmap__read_head@@LIBPERF_0.0.1'>
      <parameter type-id='bf6395d2' name='map'/>
      <return type-id='91ce1af9'/>
    </function-decl>
    <function-decl name='perf_mmap__read_self' mangled-name='perf_mmap__read_self' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_mmap__read_self@@LIBPERF_0.0.1'>
      <parameter type-id='bf6395d2' name='map'/>
      <parameter type-id='9f0b1bf8' name='values'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='perf_mmap__read_init' mangled-name='perf_mmap__read_init' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_mmap__read_init@@LIBPERF_0.0.1'>
      <parameter type-id='bf6395d2' name='map'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='perf_mmap__read_event' mangled-name='perf_mmap__read_event' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_mmap__read_event@@LIBPERF_0.0.1'>
      <parameter type-id='bf6395d2' name='map'/>
      <return type-id='2bf16f59'/>
    </function-decl>
    <function-decl name='perf_mmap__consume' mangled-name='perf_mmap__consume' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_mmap__consume@@LIBPERF_0.0.1'>
      <parameter type-id='bf6395d2' name='map'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='perf_mmap__read_done' mangled-name='perf_mmap__read_done' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_mmap__read_done@@LIBPERF_0.0.1'>
      <parameter type-id='bf6395d2' name='map'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../src/libperf/threadmap.c' language='LANG_C11'>
    <pointer-type-def type-id='587f89d2' size-in-bits='64' id='6d654359'/>
    <function-decl name='perf_thread_map__new_array' mangled-name='perf_thread_map__new_array' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_thread_map__new_array@@LIBPERF_0.0.1'>
      <parameter type-id='95e97e5e' name='count'/>
      <parameter type-id='6d654359' name='ids'/>
      <return type-id='2e455400'/>
    </function-decl>
    <function-decl name='perf_thread_map__new_dummy' mangled-name='perf_thread_map__new_dummy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_thread_map__new_dummy@@LIBPERF_0.0.1'>
      <return type-id='2e455400'/>
    </function-decl>
    <function-decl name='perf_thread_map__get' mangled-name='perf_thread_map__get' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_thread_map__get@@LIBPERF_0.0.1'>
      <parameter type-id='2e455400' name='map'/>
      <return type-id='2e455400'/>
    </function-decl>
    <function-decl name='perf_thread_map__put' mangled-name='perf_thread_map__put' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_thread_map__put@@LIBPERF_0.0.1'>
      <parameter type-id='2e455400' name='map'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='perf_thread_map__nr' mangled-name='perf_thread_map__nr' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_thread_map__nr@@LIBPERF_0.0.1'>
      <parameter type-id='2e455400' name='map'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='perf_thread_map__set_pid' mangled-name='perf_thread_map__set_pid' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_thread_map__set_pid@@LIBPERF_0.0.1'>
      <parameter type-id='2e455400' name='map'/>
      <parameter type-id='95e97e5e' name='index'/>
      <parameter type-id='587f89d2' name='id'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='perf_thread_map__pid' mangled-name='perf_thread_map__pid' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_thread_map__pid@@LIBPERF_0.0.1'>
      <parameter type-id='2e455400' name='map'/>
      <parameter type-id='95e97e5e' name='index'/>
      <return type-id='587f89d2'/>
    </function-decl>
    <function-decl name='perf_thread_map__idx' mangled-name='perf_thread_map__idx' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_thread_map__idx@@LIBPERF_0.0.1'>
      <parameter type-id='2e455400' name='map'/>
      <parameter type-id='587f89d2' name='id'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='perf_thread_map__comm' mangled-name='perf_thread_map__comm' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='perf_thread_map__comm@@LIBPERF_0.0.1'>
      <parameter type-id='2e455400' name='map'/>
      <parameter type-id='95e97e5e' name='index'/>
      <return type-id='26a90f95'/>
    </function-decl>
  </abi-instr>
</abi-corpus>
