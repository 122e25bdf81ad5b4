<abi-corpus version='2.1' architecture='elf-amd-x86_64' soname='libringside.so.0'>
  <elf-function-symbols>
    <elf-symbol name='rs_attr_flag' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_attr_set_flag' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_attr_smallest_size' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_batch_begin' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_batch_end' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_batch_next' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_count_between' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_cpus_at' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_cpus_count' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_cpus_equal' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_cpus_format' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_cpus_index' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_cpus_intersection' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_cpus_new' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_cpus_online' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_cpus_parse' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_cpus_present' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_cpus_ref' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_cpus_union' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_cpus_unref' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_attr' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_attr_name' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_cell' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_cell_count' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_disable' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_enable' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_index' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_layout' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_leader' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_list_add' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_list_add_parsed' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_list_add_thread' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_list_at' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_list_close' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_list_count' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_list_disable' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_list_drain' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_list_enable' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_list_failure' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_list_find' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_list_free' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_list_map' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_list_new' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_list_open' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_list_owner' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_list_parse' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_list_poll' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_list_poll_fd' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_list_refresh_cpus' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_list_remove' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_list_ring' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_list_ring_count' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_list_set_watermark' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_list_unmap' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_name' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_parser_at' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_parser_count' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_parser_filter' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_parser_free' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_parser_list' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_parser_new' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_parser_parse' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_parser_tracefs' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_read' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_read_cell' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_read_group' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_event_set_period' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_layout_init' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_record_cpu' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_record_decode' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_record_field' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_record_id' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_record_pid' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_record_tid' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_record_time' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_record_type_name' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_regs_get' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_ring_aux_consume' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_ring_aux_peek' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_ring_aux_size' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_ring_aux_snapshot' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_ring_channel' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_ring_consume' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_ring_context' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_ring_cpu' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_ring_drain' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_ring_fd' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_ring_first_span' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_ring_is_overwrite' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_ring_map' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_ring_new' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_ring_next_span' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_ring_page' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_ring_pause' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_ring_peek' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_ring_pending' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_ring_ref' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_ring_release_span' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_ring_resume' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_ring_set_context' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_ring_set_flush' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_ring_size' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_ring_snapshot' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_ring_tid' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_ring_unmap' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_ring_unref' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_sample_decode' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_snapshot_free' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_snapshot_next' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_threads_add' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_threads_add_process' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_threads_at' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_threads_count' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_threads_free' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_threads_has' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_threads_new' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_values_at' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_values_decode' version='RINGSIDE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_version' version='RINGSIDE_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='../src/base/version.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <function-decl name='rs_version' mangled-name='rs_version' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_version@@RINGSIDE_0.2'>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../src/codec/layout.c' language='LANG_C11'>
    <type-decl name='bool' size-in-bits='8' id='c894953d'/>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='4064' id='040ffb78'>
      <subrange length='508' type-id='f0981eeb' id='29bc7ef0'/>
    </array-type-def>
    <enum-decl name='rs_attr_flag' id='283356ae'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='RS_ATTR_DEFER_CALLCHAIN' value='38'/>
      <enumerator name='RS_ATTR_DEFER_OUTPUT' value='39'/>
    </enum-decl>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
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
    <class-decl name='rs_error' size-in-bits='4096' is-struct='yes' visibility='default' id='64bcceef'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='code' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='message' type-id='040ffb78' visibility='default'/>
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
    <class-decl name='__anonymous_struct__' size-in-bits='1152' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f72'>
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
    <typedef-decl name='__s32' type-id='95e97e5e' id='3158a266'/>
    <typedef-decl name='__u16' type-id='f0981eec' id='d315442e'/>
    <typedef-decl name='__u32' type-id='f0981eed' id='3f1a6b60'/>
    <typedef-decl name='__u64' type-id='f0981eee' id='d3130597'/>
    <typedef-decl name='__uint32_t' type-id='f0981eed' id='62f1140c'/>
    <typedef-decl name='__uint64_t' type-id='f0981eeb' id='8910171f'/>
    <typedef-decl name='__uint8_t' type-id='002ac4a6' id='c51d6389'/>
    <typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <typedef-decl name='uint8_t' type-id='c51d6389' id='b96825af'/>
    <array-type-def dimensions='1' type-id='8f92235e' size-in-bits='160' id='736fb5aa'>
      <subrange length='5' type-id='f0981eeb' id='53010e10'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='1024' id='b316cf0d'>
      <subrange length='16' type-id='f0981eeb' id='848d0938'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='2048' id='c830a673'>
      <subrange length='32' type-id='f0981eeb' id='ae5bde82'/>
    </array-type-def>
    <union-decl name='rs_attr' size-in-bits='2048' visibility='default' id='7618ee9f'>
      <data-member access='public'>
        <var-decl name='attr' type-id='e57536d9' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='newer' type-id='e7f43f72' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='words' type-id='c830a673' visibility='default'/>
      </data-member>
    </union-decl>
    <union-decl name='__anonymous_union__1' size-in-bits='32' is-anonymous='yes' visibility='default' id='ac5ab596'>
      <data-member access='public'>
        <var-decl name='wakeup_events' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='wakeup_watermark' type-id='3f1a6b60' visibility='default'/>
      </data-member>
    </union-decl>
    <union-decl name='__anonymous_union__2' size-in-bits='64' is-anonymous='yes' visibility='default' id='ac5ab597'>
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
    <union-decl name='__anonymous_union__3' size-in-bits='64' is-anonymous='yes' visibility='default' id='ac5ab598'>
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
    <union-decl name='__anonymous_union__' size-in-bits='64' is-anonymous='yes' visibility='default' id='ac5ab595'>
      <data-member access='public'>
        <var-decl name='sample_period' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='sample_freq' type-id='d3130597' visibility='default'/>
      </data-member>
    </union-decl>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee'/>
    <type-decl name='unsigned char' size-in-bits='8' id='002ac4a6'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eed'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eeb'/>
    <type-decl name='unsigned long long int' size-in-bits='64' id='f0981eee'/>
    <type-decl name='unsigned short int' size-in-bits='16' id='f0981eec'/>
    <qualified-type-def type-id='e57536d9' const='yes' id='398e3652'/>
    <pointer-type-def type-id='398e3652' size-in-bits='64' id='12dfbee8'/>
    <qualified-type-def type-id='7618ee9f' const='yes' id='bb6630bf'/>
    <pointer-type-def type-id='bb6630bf' size-in-bits='64' id='96de7a8f'/>
    <pointer-type-def type-id='e57536d9' size-in-bits='64' id='20862e61'/>
    <pointer-type-def type-id='64bcceef' size-in-bits='64' id='651cd2d7'/>
    <pointer-type-def type-id='1eb7e385' size-in-bits='64' id='07484fc5'/>
    <type-decl name='void' id='48b5725f'/>
    <function-decl name='rs_attr_flag' mangled-name='rs_attr_flag' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_attr_flag@@RINGSIDE_0.1'>
      <parameter type-id='12dfbee8' name='attr'/>
      <parameter type-id='283356ae' name='flag'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='rs_attr_set_flag' mangled-name='rs_attr_set_flag' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_attr_set_flag@@RINGSIDE_0.1'>
      <parameter type-id='20862e61' name='attr'/>
      <parameter type-id='283356ae' name='flag'/>
      <parameter type-id='c894953d' name='value'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='rs_attr_smallest_size' mangled-name='rs_attr_smallest_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_attr_smallest_size@@RINGSIDE_0.1'>
      <parameter type-id='96de7a8f' name='attr'/>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='rs_layout_init' mangled-name='rs_layout_init' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_layout_init@@RINGSIDE_0.1'>
      <parameter type-id='07484fc5' name='layout'/>
      <parameter type-id='12dfbee8' name='attr'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../src/codec/record.c' language='LANG_C11'>
    <class-decl name='perf_event_header' size-in-bits='64' is-struct='yes' visibility='default' id='15475393'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='type' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='misc' type-id='d315442e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='48'>
        <var-decl name='size' type-id='d315442e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='perf_ns_link_info' size-in-bits='128' is-struct='yes' visibility='default' id='8e37e616'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='dev' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='ino' type-id='d3130597' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_aux_record' size-in-bits='192' is-struct='yes' visibility='default' id='fc9d4a25'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='size' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='flags' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_bpf_record' size-in-bits='128' is-struct='yes' visibility='default' id='d4172ac7'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='type' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='16'>
        <var-decl name='flags' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='id' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='tag' type-id='13339fda' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_cgroup_record' size-in-bits='128' is-struct='yes' visibility='default' id='f7fb4cbd'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='path' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_comm_record' size-in-bits='128' is-struct='yes' visibility='default' id='80cf7c79'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='pid' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='tid' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_deferred_record' size-in-bits='192' is-struct='yes' visibility='default' id='93d3736c'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='cookie' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='count' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='callchain' type-id='713a56f5' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_itrace_start_record' size-in-bits='64' is-struct='yes' visibility='default' id='25d892a8'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='pid' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='tid' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_ksymbol_record' size-in-bits='192' is-struct='yes' visibility='default' id='bde08b4c'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='address' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='length' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='type' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='112'>
        <var-decl name='flags' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_lost_record' size-in-bits='128' is-struct='yes' visibility='default' id='22db665b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='count' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_mmap_record' size-in-bits='768' is-struct='yes' visibility='default' id='bd47e874'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='pid' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='tid' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='start' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='length' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='major' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='minor' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='inode' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='inode_generation' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='prot' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='path' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='build_id_size' type-id='b96825af' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='584'>
        <var-decl name='build_id' type-id='013f0a7a' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_namespaces_record' size-in-bits='192' is-struct='yes' visibility='default' id='e30af9c1'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='pid' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='tid' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='count' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='links' type-id='c7f1c8e1' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_read_record' size-in-bits='384' is-struct='yes' visibility='default' id='3a5fe561'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='pid' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='tid' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='values' type-id='114390c5' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_record' size-in-bits='1408' is-struct='yes' visibility='default' id='16635556'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='type' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='misc' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='sample_id' type-id='ff1ab76b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='' type-id='ac5ab599' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_sample_id' size-in-bits='320' is-struct='yes' visibility='default' id='ff1ab76b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='pid' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='tid' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='time' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='stream_id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='cpu' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_switch_record' size-in-bits='64' is-struct='yes' visibility='default' id='7d010585'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='other_pid' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='other_tid' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_task_record' size-in-bits='192' is-struct='yes' visibility='default' id='4d80590a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='pid' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='parent_pid' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='tid' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='parent_tid' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='time' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_text_poke_record' size-in-bits='256' is-struct='yes' visibility='default' id='70b268b8'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='address' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='old_size' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='80'>
        <var-decl name='new_size' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='old_bytes' type-id='9f7200cf' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='new_bytes' type-id='9f7200cf' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_throttle_record' size-in-bits='192' is-struct='yes' visibility='default' id='519b46cd'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='time' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='stream_id' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_values' size-in-bits='320' is-struct='yes' visibility='default' id='114390c5'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='format' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='count' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='time_enabled' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='time_running' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='words' type-id='713a56f5' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__uint16_t' type-id='f0981eec' id='253c2d2a'/>
    <typedef-decl name='uint16_t' type-id='253c2d2a' id='149c6638'/>
    <array-type-def dimensions='1' type-id='b96825af' size-in-bits='160' id='013f0a7a'>
      <subrange length='20' type-id='f0981eeb' id='fdca39cf'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='b96825af' size-in-bits='64' id='13339fda'>
      <subrange length='8' type-id='f0981eeb' id='56e0c0b1'/>
    </array-type-def>
    <union-decl name='__anonymous_union__' size-in-bits='1024' is-anonymous='yes' visibility='default' id='ac5ab599'>
      <data-member access='public'>
        <var-decl name='mmap' type-id='bd47e874' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='comm' type-id='80cf7c79' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='task' type-id='4d80590a' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='lost' type-id='22db665b' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='throttle' type-id='519b46cd' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='read' type-id='3a5fe561' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='aux' type-id='fc9d4a25' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='itrace_start' type-id='25d892a8' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='context_switch' type-id='7d010585' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='namespaces' type-id='e30af9c1' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='ksymbol' type-id='bde08b4c' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='bpf' type-id='d4172ac7' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='cgroup' type-id='f7fb4cbd' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='text_poke' type-id='70b268b8' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='aux_hw_id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='deferred' type-id='93d3736c' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='reserved' type-id='b316cf0d' visibility='default'/>
      </data-member>
    </union-decl>
    <qualified-type-def type-id='15475393' const='yes' id='27106700'/>
    <pointer-type-def type-id='27106700' size-in-bits='64' id='a8d2671e'/>
    <qualified-type-def type-id='8e37e616' const='yes' id='46dc6411'/>
    <pointer-type-def type-id='46dc6411' size-in-bits='64' id='c7f1c8e1'/>
    <qualified-type-def type-id='1eb7e385' const='yes' id='00cdc262'/>
    <pointer-type-def type-id='00cdc262' size-in-bits='64' id='8be8d758'/>
    <qualified-type-def type-id='9c313c2d' const='yes' id='c3b7ba7d'/>
    <pointer-type-def type-id='c3b7ba7d' size-in-bits='64' id='713a56f5'/>
    <qualified-type-def type-id='b96825af' const='yes' id='2b61797f'/>
    <pointer-type-def type-id='2b61797f' size-in-bits='64' id='9f7200cf'/>
    <pointer-type-def type-id='16635556' size-in-bits='64' id='7124407c'/>
    <function-decl name='rs_record_type_name' mangled-name='rs_record_type_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_record_type_name@@RINGSIDE_0.1'>
      <parameter type-id='8f92235e' name='type'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='rs_record_decode' mangled-name='rs_record_decode' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_record_decode@@RINGSIDE_0.1'>
      <parameter type-id='8be8d758' name='layout'/>
      <parameter type-id='a8d2671e' name='record'/>
      <parameter type-id='7124407c' name='decoded'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../src/codec/sample.c' language='LANG_C11'>
    <class-decl name='perf_branch_entry' size-in-bits='192' is-struct='yes' visibility='default' id='c25adaa0'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='from' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='to' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='mispred' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='129'>
        <var-decl name='predicted' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='130'>
        <var-decl name='in_tx' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='131'>
        <var-decl name='abort' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='132'>
        <var-decl name='cycles' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='148'>
        <var-decl name='type' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='152'>
        <var-decl name='spec' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='154'>
        <var-decl name='new_type' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='158'>
        <var-decl name='priv' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='161'>
        <var-decl name='reserved' type-id='d3130597' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_regs' size-in-bits='192' is-struct='yes' visibility='default' id='1366fbf0'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='abi' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='mask' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='values' type-id='713a56f5' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_sample' size-in-bits='2880' is-struct='yes' visibility='default' id='d8ab9ecd'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='fields' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='ip' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='time' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='addr' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='stream_id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='period' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='pid' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='tid' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='cpu' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='544'>
        <var-decl name='misc' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='callchain_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='608'>
        <var-decl name='branch_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='raw_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='672'>
        <var-decl name='aux_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='stack_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='736'>
        <var-decl name='stack_capacity' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='callchain' type-id='713a56f5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='raw' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='stack' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='aux' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='branches' type-id='2c141373' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='branch_counters' type-id='713a56f5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='branch_hw_index' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1216'>
        <var-decl name='values' type-id='114390c5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1536'>
        <var-decl name='user_regs' type-id='1366fbf0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1728'>
        <var-decl name='intr_regs' type-id='1366fbf0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1920'>
        <var-decl name='weight' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1984'>
        <var-decl name='data_src' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2048'>
        <var-decl name='transaction' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2112'>
        <var-decl name='phys_addr' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2176'>
        <var-decl name='cgroup' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2240'>
        <var-decl name='data_page_size' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2304'>
        <var-decl name='code_page_size' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2368'>
        <var-decl name='reserved' type-id='c5d13f42' visibility='default'/>
      </data-member>
    </class-decl>
    <array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='512' id='c5d13f42'>
      <subrange length='8' type-id='f0981eeb' id='56e0c0b1'/>
    </array-type-def>
    <qualified-type-def type-id='c25adaa0' const='yes' id='ae66528b'/>
    <pointer-type-def type-id='ae66528b' size-in-bits='64' id='2c141373'/>
    <pointer-type-def type-id='d8ab9ecd' size-in-bits='64' id='31d32a9d'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <function-decl name='rs_sample_decode' mangled-name='rs_sample_decode' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_sample_decode@@RINGSIDE_0.1'>
      <parameter type-id='8be8d758' name='layout'/>
      <parameter type-id='a8d2671e' name='record'/>
      <parameter type-id='31d32a9d' name='sample'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../src/codec/values.c' language='LANG_C11'>
    <class-decl name='rs_value' size-in-bits='192' is-struct='yes' visibility='default' id='6768fb34'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='value' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='lost' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='size_t' type-id='f0981eeb' id='b59d7dce'/>
    <qualified-type-def type-id='114390c5' const='yes' id='2c376d22'/>
    <pointer-type-def type-id='2c376d22' size-in-bits='64' id='a340a398'/>
    <pointer-type-def type-id='114390c5' size-in-bits='64' id='8e3f46e5'/>
    <function-decl name='rs_values_decode' mangled-name='rs_values_decode' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_values_decode@@RINGSIDE_0.1'>
      <parameter type-id='9c313c2d' name='read_format'/>
      <parameter type-id='713a56f5' name='words'/>
      <parameter type-id='b59d7dce' name='size'/>
      <parameter type-id='8e3f46e5' name='values'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_values_at' mangled-name='rs_values_at' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_values_at@@RINGSIDE_0.1'>
      <parameter type-id='a340a398' name='values'/>
      <parameter type-id='b59d7dce' name='index'/>
      <return type-id='6768fb34'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../src/event/count.c' language='LANG_C11'>
    <type-decl name='double' size-in-bits='64' id='a0eb0f08'/>
    <enum-decl name='rs_count_status' id='32b7df52'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='RS_COUNT_NEVER_RAN' value='0'/>
      <enumerator name='RS_COUNT_EXACT' value='1'/>
      <enumerator name='RS_COUNT_SCALED' value='2'/>
    </enum-decl>
    <class-decl name='rs_count' size-in-bits='512' is-struct='yes' visibility='default' id='03432ac6'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='value' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='raw' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='enabled' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='running' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='lost' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='coverage' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='status' type-id='32b7df52' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='reserved' type-id='6f7eb9e8' visibility='default'/>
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
        <var-decl name='cells' type-id='e7f43f73' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3584'>
        <var-decl name='enabled' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3592'>
        <var-decl name='was_disabled' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3648'>
        <var-decl name='swap_guards' type-id='e7f43f74' visibility='default'/>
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
    <class-decl name='__anonymous_struct__' size-in-bits='192' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f73'>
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
    <class-decl name='__anonymous_struct__1' size-in-bits='192' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f74'>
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
    <array-type-def dimensions='1' type-id='8f92235e' size-in-bits='96' id='6f7eb9e8'>
      <subrange length='3' type-id='f0981eeb' id='56f209d2'/>
    </array-type-def>
    <qualified-type-def type-id='03432ac6' const='yes' id='7bde9c33'/>
    <pointer-type-def type-id='7bde9c33' size-in-bits='64' id='186fbb5b'/>
    <qualified-type-def type-id='2a7e355d' const='yes' id='2e8ce464'/>
    <pointer-type-def type-id='2e8ce464' size-in-bits='64' id='95cb66ca'/>
    <pointer-type-def type-id='03432ac6' size-in-bits='64' id='345bf2ec'/>
    <pointer-type-def type-id='0aa8dbf8' size-in-bits='64' id='a2b3c68e'/>
    <pointer-type-def type-id='2a7e355d' size-in-bits='64' id='f960734d'/>
    <pointer-type-def type-id='ed514b9e' size-in-bits='64' id='c89b64d4'/>
    <pointer-type-def type-id='32b49e4e' size-in-bits='64' id='eb357eb4'/>
    <pointer-type-def type-id='9448e805' size-in-bits='64' id='70845d25'/>
    <class-decl name='rs_cpus' is-struct='yes' visibility='default' is-declaration-only='yes' id='0aa8dbf8'/>
    <class-decl name='rs_thread_token' is-struct='yes' visibility='default' is-declaration-only='yes' id='9448e805'/>
    <function-decl name='rs_event_read_cell' mangled-name='rs_event_read_cell' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_read_cell@@RINGSIDE_0.1'>
      <parameter type-id='95cb66ca' name='event'/>
      <parameter type-id='b59d7dce' name='cell'/>
      <parameter type-id='345bf2ec' name='count'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_event_read' mangled-name='rs_event_read' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_read@@RINGSIDE_0.1'>
      <parameter type-id='95cb66ca' name='event'/>
      <parameter type-id='345bf2ec' name='count'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_event_read_group' mangled-name='rs_event_read_group' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_read_group@@RINGSIDE_0.1'>
      <parameter type-id='95cb66ca' name='leader'/>
      <parameter type-id='b59d7dce' name='cell'/>
      <parameter type-id='345bf2ec' name='counts'/>
      <parameter type-id='b59d7dce' name='capacity'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_count_between' mangled-name='rs_count_between' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_count_between@@RINGSIDE_0.1'>
      <parameter type-id='186fbb5b' name='earlier'/>
      <parameter type-id='186fbb5b' name='later'/>
      <return type-id='03432ac6'/>
    </function-decl>
    <class-decl name='rs_refusal' is-struct='yes' visibility='default' is-declaration-only='yes' id='e2a8f549'/>
  </abi-instr>
  <abi-instr address-size='64' path='../src/event/cpus.c' language='LANG_C11'>
    <qualified-type-def type-id='95e97e5e' const='yes' id='2448a865'/>
    <pointer-type-def type-id='2448a865' size-in-bits='64' id='6d60f45d'/>
    <qualified-type-def type-id='0aa8dbf8' const='yes' id='a934c50f'/>
    <pointer-type-def type-id='a934c50f' size-in-bits='64' id='8312593f'/>
    <function-decl name='rs_cpus_new' mangled-name='rs_cpus_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_cpus_new@@RINGSIDE_0.1'>
      <parameter type-id='6d60f45d' name='numbers'/>
      <parameter type-id='b59d7dce' name='count'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='a2b3c68e'/>
    </function-decl>
    <function-decl name='rs_cpus_parse' mangled-name='rs_cpus_parse' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_cpus_parse@@RINGSIDE_0.1'>
      <parameter type-id='80f4b756' name='list'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='a2b3c68e'/>
    </function-decl>
    <function-decl name='rs_cpus_online' mangled-name='rs_cpus_online' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_cpus_online@@RINGSIDE_0.1'>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='a2b3c68e'/>
    </function-decl>
    <function-decl name='rs_cpus_present' mangled-name='rs_cpus_present' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_cpus_present@@RINGSIDE_0.1'>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='a2b3c68e'/>
    </function-decl>
    <function-decl name='rs_cpus_union' mangled-name='rs_cpus_union' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_cpus_union@@RINGSIDE_0.1'>
      <parameter type-id='8312593f' name='a'/>
      <parameter type-id='8312593f' name='b'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='a2b3c68e'/>
    </function-decl>
    <function-decl name='rs_cpus_intersection' mangled-name='rs_cpus_intersection' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_cpus_intersection@@RINGSIDE_0.1'>
      <parameter type-id='8312593f' name='a'/>
      <parameter type-id='8312593f' name='b'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='a2b3c68e'/>
    </function-decl>
    <function-decl name='rs_cpus_ref' mangled-name='rs_cpus_ref' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_cpus_ref@@RINGSIDE_0.1'>
      <parameter type-id='8312593f' name='cpus'/>
      <return type-id='a2b3c68e'/>
    </function-decl>
    <function-decl name='rs_cpus_unref' mangled-name='rs_cpus_unref' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_cpus_unref@@RINGSIDE_0.1'>
      <parameter type-id='a2b3c68e' name='cpus'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='rs_cpus_count' mangled-name='rs_cpus_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_cpus_count@@RINGSIDE_0.1'>
      <parameter type-id='8312593f' name='cpus'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='rs_cpus_at' mangled-name='rs_cpus_at' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_cpus_at@@RINGSIDE_0.1'>
      <parameter type-id='8312593f' name='cpus'/>
      <parameter type-id='b59d7dce' name='index'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_cpus_index' mangled-name='rs_cpus_index' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_cpus_index@@RINGSIDE_0.1'>
      <parameter type-id='8312593f' name='cpus'/>
      <parameter type-id='95e97e5e' name='cpu'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_cpus_equal' mangled-name='rs_cpus_equal' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_cpus_equal@@RINGSIDE_0.1'>
      <parameter type-id='8312593f' name='a'/>
      <parameter type-id='8312593f' name='b'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='rs_cpus_format' mangled-name='rs_cpus_format' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_cpus_format@@RINGSIDE_0.1'>
      <parameter type-id='8312593f' name='cpus'/>
      <parameter type-id='26a90f95' name='text'/>
      <parameter type-id='b59d7dce' name='size'/>
      <return type-id='b59d7dce'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../src/event/event.c' language='LANG_C11'>
    <class-decl name='rs_cell' size-in-bits='384' is-struct='yes' visibility='default' id='9d5e50e3'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='cpu' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='tid' type-id='587f89d2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='fd' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='ring' type-id='1f6b23c9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='reserved' type-id='c1c22e6c' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_cpus' is-struct='yes' visibility='default' is-declaration-only='yes' id='0aa8dbf9'/>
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
    <class-decl name='rs_thread_token' is-struct='yes' visibility='default' is-declaration-only='yes' id='9448e806'/>
    <function-decl name='rs_event_attr' mangled-name='rs_event_attr' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_attr@@RINGSIDE_0.1'>
      <parameter type-id='f960734d' name='event'/>
      <return type-id='20862e61'/>
    </function-decl>
    <function-decl name='rs_event_layout' mangled-name='rs_event_layout' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_layout@@RINGSIDE_0.1'>
      <parameter type-id='95cb66ca' name='event'/>
      <return type-id='8be8d758'/>
    </function-decl>
    <function-decl name='rs_event_name' mangled-name='rs_event_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_name@@RINGSIDE_0.1'>
      <parameter type-id='95cb66ca' name='event'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='rs_event_index' mangled-name='rs_event_index' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_index@@RINGSIDE_0.1'>
      <parameter type-id='95cb66ca' name='event'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='rs_event_leader' mangled-name='rs_event_leader' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_leader@@RINGSIDE_0.1'>
      <parameter type-id='95cb66ca' name='event'/>
      <return type-id='f960734d'/>
    </function-decl>
    <function-decl name='rs_event_cell_count' mangled-name='rs_event_cell_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_cell_count@@RINGSIDE_0.1'>
      <parameter type-id='95cb66ca' name='event'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='rs_event_cell' mangled-name='rs_event_cell' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_cell@@RINGSIDE_0.1'>
      <parameter type-id='95cb66ca' name='event'/>
      <parameter type-id='b59d7dce' name='index'/>
      <return type-id='9d5e50e3'/>
    </function-decl>
    <function-decl name='rs_event_enable' mangled-name='rs_event_enable' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_enable@@RINGSIDE_0.1'>
      <parameter type-id='f960734d' name='event'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_event_disable' mangled-name='rs_event_disable' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_disable@@RINGSIDE_0.1'>
      <parameter type-id='f960734d' name='event'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_event_set_period' mangled-name='rs_event_set_period' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_set_period@@RINGSIDE_0.1'>
      <parameter type-id='f960734d' name='event'/>
      <parameter type-id='9c313c2d' name='period'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../src/event/list.c' language='LANG_C11'>
    <enum-decl name='rs_step' id='2e4b04e2'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='RS_STEP_NONE' value='0'/>
      <enumerator name='RS_STEP_OPEN' value='1'/>
      <enumerator name='RS_STEP_FILTER' value='2'/>
      <enumerator name='RS_STEP_MAP' value='3'/>
      <enumerator name='RS_STEP_REDIRECT' value='4'/>
    </enum-decl>
    <class-decl name='rs_event_options' size-in-bits='448' is-struct='yes' visibility='default' id='6d1e6c88'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='filter' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='probe' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='cpus' type-id='8312593f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='leader' type-id='f960734d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='channel' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_failure' size-in-bits='320' is-struct='yes' visibility='default' id='30aa5dc7'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='event' type-id='f960734d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='step' type-id='2e4b04e2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='code' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='cpu' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='tid' type-id='587f89d2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='reserved' type-id='c1c22e6c' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_map_options' size-in-bits='640' is-struct='yes' visibility='default' id='5335ae7e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='ring_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='overwrite_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='aux_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='flush' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='aux_overwrite' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='choose' type-id='f4b05843' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='supply' type-id='71cef8ba' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='map' type-id='f3f4625b' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_ring_slot' size-in-bits='320' is-struct='yes' visibility='default' id='0855121e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='event' type-id='f960734d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='index' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='fd' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='cpu' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='tid' type-id='587f89d2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='channel' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='overwrite' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_target' size-in-bits='320' is-struct='yes' visibility='default' id='f0b691e2'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='cpus' type-id='8312593f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='threads' type-id='4459bebd' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='cgroup' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='pid' type-id='587f89d2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <qualified-type-def type-id='10b4ea32' const='yes' id='4e86e3cd'/>
    <pointer-type-def type-id='4e86e3cd' size-in-bits='64' id='8558c4a5'/>
    <qualified-type-def type-id='6d1e6c88' const='yes' id='236149f9'/>
    <pointer-type-def type-id='236149f9' size-in-bits='64' id='85273729'/>
    <qualified-type-def type-id='5335ae7e' const='yes' id='04e45503'/>
    <pointer-type-def type-id='04e45503' size-in-bits='64' id='dc720f8b'/>
    <qualified-type-def type-id='0855121e' const='yes' id='fd0a08c7'/>
    <pointer-type-def type-id='fd0a08c7' size-in-bits='64' id='43cc0d17'/>
    <qualified-type-def type-id='f0b691e2' const='yes' id='01e77155'/>
    <pointer-type-def type-id='01e77155' size-in-bits='64' id='7e57aaed'/>
    <qualified-type-def type-id='1d256534' const='yes' id='952cb045'/>
    <pointer-type-def type-id='952cb045' size-in-bits='64' id='4459bebd'/>
    <pointer-type-def type-id='1c8dd71f' size-in-bits='64' id='f3f4625b'/>
    <pointer-type-def type-id='10b4ea32' size-in-bits='64' id='aa9a70c0'/>
    <pointer-type-def type-id='7b8c08c8' size-in-bits='64' id='71cef8ba'/>
    <pointer-type-def type-id='b35a7594' size-in-bits='64' id='6d2e0722'/>
    <pointer-type-def type-id='321895c7' size-in-bits='64' id='f4b05843'/>
    <class-decl name='rs_threads' is-struct='yes' visibility='default' is-declaration-only='yes' id='1d256534'/>
    <class-decl name='rs_event_list' is-struct='yes' visibility='default' is-declaration-only='yes' id='10b4ea32'/>
    <function-decl name='rs_event_list_new' mangled-name='rs_event_list_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_list_new@@RINGSIDE_0.1'>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='aa9a70c0'/>
    </function-decl>
    <function-decl name='rs_event_list_free' mangled-name='rs_event_list_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_list_free@@RINGSIDE_0.1'>
      <parameter type-id='aa9a70c0' name='list'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='rs_event_list_add' mangled-name='rs_event_list_add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_list_add@@RINGSIDE_0.1'>
      <parameter type-id='aa9a70c0' name='list'/>
      <parameter type-id='12dfbee8' name='attr'/>
      <parameter type-id='85273729' name='options'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='f960734d'/>
    </function-decl>
    <function-decl name='rs_event_list_remove' mangled-name='rs_event_list_remove' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_list_remove@@RINGSIDE_0.1'>
      <parameter type-id='aa9a70c0' name='list'/>
      <parameter type-id='f960734d' name='event'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_event_list_count' mangled-name='rs_event_list_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_list_count@@RINGSIDE_0.1'>
      <parameter type-id='8558c4a5' name='list'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='rs_event_list_at' mangled-name='rs_event_list_at' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_list_at@@RINGSIDE_0.1'>
      <parameter type-id='8558c4a5' name='list'/>
      <parameter type-id='b59d7dce' name='index'/>
      <return type-id='f960734d'/>
    </function-decl>
    <function-decl name='rs_event_list_failure' mangled-name='rs_event_list_failure' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_list_failure@@RINGSIDE_0.1'>
      <parameter type-id='8558c4a5' name='list'/>
      <return type-id='30aa5dc7'/>
    </function-decl>
    <function-decl name='rs_event_list_set_watermark' mangled-name='rs_event_list_set_watermark' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_list_set_watermark@@RINGSIDE_0.1'>
      <parameter type-id='aa9a70c0' name='list'/>
      <parameter type-id='8f92235e' name='channel'/>
      <parameter type-id='8f92235e' name='bytes'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_event_list_open' mangled-name='rs_event_list_open' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_list_open@@RINGSIDE_0.1'>
      <parameter type-id='aa9a70c0' name='list'/>
      <parameter type-id='7e57aaed' name='target'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_event_list_close' mangled-name='rs_event_list_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_list_close@@RINGSIDE_0.1'>
      <parameter type-id='aa9a70c0' name='list'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='rs_event_list_add_thread' mangled-name='rs_event_list_add_thread' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_list_add_thread@@RINGSIDE_0.1'>
      <parameter type-id='aa9a70c0' name='list'/>
      <parameter type-id='587f89d2' name='tid'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_event_list_refresh_cpus' mangled-name='rs_event_list_refresh_cpus' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_list_refresh_cpus@@RINGSIDE_0.1'>
      <parameter type-id='aa9a70c0' name='list'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_event_list_map' mangled-name='rs_event_list_map' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_list_map@@RINGSIDE_0.1'>
      <parameter type-id='aa9a70c0' name='list'/>
      <parameter type-id='dc720f8b' name='options'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_event_list_unmap' mangled-name='rs_event_list_unmap' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_list_unmap@@RINGSIDE_0.1'>
      <parameter type-id='aa9a70c0' name='list'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='rs_event_list_ring_count' mangled-name='rs_event_list_ring_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_list_ring_count@@RINGSIDE_0.1'>
      <parameter type-id='8558c4a5' name='list'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='rs_event_list_ring' mangled-name='rs_event_list_ring' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_list_ring@@RINGSIDE_0.1'>
      <parameter type-id='8558c4a5' name='list'/>
      <parameter type-id='b59d7dce' name='index'/>
      <return type-id='1f6b23c9'/>
    </function-decl>
    <function-decl name='rs_event_list_poll' mangled-name='rs_event_list_poll' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_list_poll@@RINGSIDE_0.1'>
      <parameter type-id='aa9a70c0' name='list'/>
      <parameter type-id='95e97e5e' name='timeout_ms'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_event_list_poll_fd' mangled-name='rs_event_list_poll_fd' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_list_poll_fd@@RINGSIDE_0.1'>
      <parameter type-id='8558c4a5' name='list'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_event_list_drain' mangled-name='rs_event_list_drain' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_list_drain@@RINGSIDE_0.1'>
      <parameter type-id='aa9a70c0' name='list'/>
      <parameter type-id='ff9e389b' name='callback'/>
      <parameter type-id='eaa32e2f' name='context'/>
      <return type-id='79a0948f'/>
    </function-decl>
    <function-decl name='rs_event_list_enable' mangled-name='rs_event_list_enable' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_list_enable@@RINGSIDE_0.1'>
      <parameter type-id='aa9a70c0' name='list'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_event_list_disable' mangled-name='rs_event_list_disable' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_list_disable@@RINGSIDE_0.1'>
      <parameter type-id='aa9a70c0' name='list'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_event_list_find' mangled-name='rs_event_list_find' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_list_find@@RINGSIDE_0.1'>
      <parameter type-id='8558c4a5' name='list'/>
      <parameter type-id='9c313c2d' name='id'/>
      <return type-id='f960734d'/>
    </function-decl>
    <function-decl name='rs_event_list_owner' mangled-name='rs_event_list_owner' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_list_owner@@RINGSIDE_0.1'>
      <parameter type-id='8558c4a5' name='list'/>
      <parameter type-id='a8d2671e' name='record'/>
      <return type-id='f960734d'/>
    </function-decl>
    <function-type size-in-bits='64' id='1c8dd71f'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='43cc0d17'/>
      <parameter type-id='1f6b23c9'/>
      <parameter type-id='b3ed84af'/>
      <parameter type-id='651cd2d7'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='7b8c08c8'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='43cc0d17'/>
      <return type-id='1f6b23c9'/>
    </function-type>
    <function-type size-in-bits='64' id='321895c7'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='43cc0d17'/>
      <parameter type-id='6d2e0722'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='a878e97c'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='a8d2671e'/>
      <return type-id='95e97e5e'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='../src/event/threads.c' language='LANG_C11'>
    <pointer-type-def type-id='1d256534' size-in-bits='64' id='f41a2952'/>
    <function-decl name='rs_threads_new' mangled-name='rs_threads_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_threads_new@@RINGSIDE_0.1'>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='f41a2952'/>
    </function-decl>
    <function-decl name='rs_threads_free' mangled-name='rs_threads_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_threads_free@@RINGSIDE_0.1'>
      <parameter type-id='f41a2952' name='threads'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='rs_threads_add' mangled-name='rs_threads_add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_threads_add@@RINGSIDE_0.1'>
      <parameter type-id='f41a2952' name='threads'/>
      <parameter type-id='587f89d2' name='tid'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_threads_add_process' mangled-name='rs_threads_add_process' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_threads_add_process@@RINGSIDE_0.1'>
      <parameter type-id='f41a2952' name='threads'/>
      <parameter type-id='587f89d2' name='pid'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_threads_count' mangled-name='rs_threads_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_threads_count@@RINGSIDE_0.1'>
      <parameter type-id='4459bebd' name='threads'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='rs_threads_at' mangled-name='rs_threads_at' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_threads_at@@RINGSIDE_0.1'>
      <parameter type-id='4459bebd' name='threads'/>
      <parameter type-id='b59d7dce' name='index'/>
      <return type-id='587f89d2'/>
    </function-decl>
    <function-decl name='rs_threads_has' mangled-name='rs_threads_has' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_threads_has@@RINGSIDE_0.1'>
      <parameter type-id='4459bebd' name='threads'/>
      <parameter type-id='587f89d2' name='tid'/>
      <return type-id='c894953d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../src/eventname/add.c' language='LANG_C11'>
    <qualified-type-def type-id='c8447cf1' const='yes' id='5f65130e'/>
    <pointer-type-def type-id='5f65130e' size-in-bits='64' id='501d21ac'/>
    <class-decl name='rs_event_list' is-struct='yes' visibility='default' is-declaration-only='yes' id='10b4ea33'/>
    <class-decl name='rs_event_parser' is-struct='yes' visibility='default' is-declaration-only='yes' id='c8447cf1'/>
    <function-decl name='rs_event_list_add_parsed' mangled-name='rs_event_list_add_parsed' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_list_add_parsed@@RINGSIDE_0.1'>
      <parameter type-id='aa9a70c0' name='list'/>
      <parameter type-id='501d21ac' name='parser'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_event_list_parse' mangled-name='rs_event_list_parse' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_list_parse@@RINGSIDE_0.1'>
      <parameter type-id='aa9a70c0' name='list'/>
      <parameter type-id='80f4b756' name='text'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../src/eventname/attr_name.c' language='LANG_C11'>
    <function-decl name='rs_event_attr_name' mangled-name='rs_event_attr_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_attr_name@@RINGSIDE_0.1'>
      <parameter type-id='12dfbee8' name='attr'/>
      <parameter type-id='26a90f95' name='name'/>
      <parameter type-id='b59d7dce' name='size'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../src/eventname/list.c' language='LANG_C11'>
    <enum-decl name='rs_event_kind' id='eff5cc53'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='RS_EVENT_HARDWARE' value='1'/>
      <enumerator name='RS_EVENT_SOFTWARE' value='2'/>
      <enumerator name='RS_EVENT_CACHE' value='4'/>
      <enumerator name='RS_EVENT_PMU' value='8'/>
      <enumerator name='RS_EVENT_TRACEPOINT' value='16'/>
      <enumerator name='RS_EVENT_VENDOR' value='32'/>
      <enumerator name='RS_EVENT_ALL_KINDS' value='63'/>
    </enum-decl>
    <class-decl name='rs_event_entry' size-in-bits='384' is-struct='yes' visibility='default' id='18e7533e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='kind' type-id='eff5cc53' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='alias' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='pmu' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='description' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='encoding' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='rs_event_visit_fn' type-id='d7e67dbd' id='c7ce5e4d'/>
    <qualified-type-def type-id='18e7533e' const='yes' id='c6077c6f'/>
    <pointer-type-def type-id='c6077c6f' size-in-bits='64' id='02c8a09f'/>
    <pointer-type-def type-id='c8447cf1' size-in-bits='64' id='56d526f9'/>
    <pointer-type-def type-id='c7ce5e4d' size-in-bits='64' id='3fd29780'/>
    <function-decl name='rs_event_parser_list' mangled-name='rs_event_parser_list' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_parser_list@@RINGSIDE_0.1'>
      <parameter type-id='56d526f9' name='parser'/>
      <parameter type-id='f0981eed' name='kinds'/>
      <parameter type-id='3fd29780' name='visit'/>
      <parameter type-id='eaa32e2f' name='context'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-type size-in-bits='64' id='d7e67dbd'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='02c8a09f'/>
      <return type-id='95e97e5e'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='../src/eventname/parser.c' language='LANG_C11'>
    <class-decl name='rs_event_parser_options' size-in-bits='448' is-struct='yes' visibility='default' id='38d96284'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='sysfs' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='tracefs' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='find_symbol' type-id='14be471c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='find_vendor' type-id='3570fb2b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='list_vendor' type-id='f42e9fae' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_event_spec' size-in-bits='960' is-struct='yes' visibility='default' id='2e1b0961'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='attr' type-id='12dfbee8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='choices' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='stack_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='call_graph' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='leader' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='group_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='group_name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='filter' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='tracepoint' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='probe' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='pmu' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='cpus' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='unit' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='scale' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='machine_wide' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='904'>
        <var-decl name='snapshot' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='912'>
        <var-decl name='merges' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <qualified-type-def type-id='38d96284' const='yes' id='f81aa557'/>
    <pointer-type-def type-id='f81aa557' size-in-bits='64' id='0ef283c7'/>
    <qualified-type-def type-id='2e1b0961' const='yes' id='62efd142'/>
    <pointer-type-def type-id='62efd142' size-in-bits='64' id='2786a6b8'/>
    <pointer-type-def type-id='4fccd827' size-in-bits='64' id='3570fb2b'/>
    <pointer-type-def type-id='798160b2' size-in-bits='64' id='14be471c'/>
    <pointer-type-def type-id='c6d04ac4' size-in-bits='64' id='f42e9fae'/>
    <function-decl name='rs_event_parser_new' mangled-name='rs_event_parser_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_parser_new@@RINGSIDE_0.1'>
      <parameter type-id='0ef283c7' name='options'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='56d526f9'/>
    </function-decl>
    <function-decl name='rs_event_parser_free' mangled-name='rs_event_parser_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_parser_free@@RINGSIDE_0.1'>
      <parameter type-id='56d526f9' name='parser'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='rs_event_parser_count' mangled-name='rs_event_parser_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_parser_count@@RINGSIDE_0.1'>
      <parameter type-id='501d21ac' name='parser'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='rs_event_parser_at' mangled-name='rs_event_parser_at' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_parser_at@@RINGSIDE_0.1'>
      <parameter type-id='501d21ac' name='parser'/>
      <parameter type-id='b59d7dce' name='position'/>
      <return type-id='2786a6b8'/>
    </function-decl>
    <function-decl name='rs_event_parser_tracefs' mangled-name='rs_event_parser_tracefs' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_parser_tracefs@@RINGSIDE_0.1'>
      <parameter type-id='56d526f9' name='parser'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='rs_event_parser_filter' mangled-name='rs_event_parser_filter' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_parser_filter@@RINGSIDE_0.1'>
      <parameter type-id='56d526f9' name='parser'/>
      <parameter type-id='80f4b756' name='filter'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_event_parser_parse' mangled-name='rs_event_parser_parse' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_event_parser_parse@@RINGSIDE_0.1'>
      <parameter type-id='56d526f9' name='parser'/>
      <parameter type-id='80f4b756' name='text'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-type size-in-bits='64' id='4fccd827'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='20862e61'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='798160b2'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='5d6479ae'/>
      <parameter type-id='651cd2d7'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='c6d04ac4'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='3fd29780'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5e'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='../src/ring/aux.c' language='LANG_C11'>
    <array-type-def dimensions='1' type-id='8f048e17' size-in-bits='7424' id='10427e1f'>
      <subrange length='928' type-id='f0981eeb' id='87239db2'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='0f042891' size-in-bits='256' id='c69109d3'>
      <subrange length='2' type-id='f0981eeb' id='52efc4ef'/>
    </array-type-def>
    <type-decl name='long long int' size-in-bits='64' id='95e97e5f'/>
    <class-decl name='iovec' size-in-bits='128' is-struct='yes' visibility='default' id='0f042891'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='iov_base' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='iov_len' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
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
        <var-decl name='' type-id='ac5ab59a' visibility='default'/>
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
    <class-decl name='rs_area' size-in-bits='128' is-struct='yes' visibility='default' id='5612cd92'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='data' type-id='26a90f95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_bytes' size-in-bits='384' is-struct='yes' visibility='default' id='b018ad4a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='parts' type-id='c69109d3' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='offset' type-id='9c313c2d' visibility='default'/>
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
    <class-decl name='rs_snapshot' size-in-bits='384' is-struct='yes' visibility='default' id='64efa107'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='data' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='paused_ns' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='reserved' type-id='c1c22e6c' visibility='default'/>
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
    <typedef-decl name='__pid_t' type-id='95e97e5e' id='3629bad8'/>
    <typedef-decl name='__s64' type-id='95e97e5f' id='49659421'/>
    <typedef-decl name='__u8' type-id='002ac4a6' id='8f048e17'/>
    <typedef-decl name='pid_t' type-id='3629bad8' id='587f89d2'/>
    <array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='128' id='c1c22e6c'>
      <subrange length='2' type-id='f0981eeb' id='52efc4ef'/>
    </array-type-def>
    <union-decl name='__anonymous_union__' size-in-bits='64' is-anonymous='yes' visibility='default' id='ac5ab59a'>
      <data-member access='public'>
        <var-decl name='capabilities' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='' type-id='e7f43f75' visibility='default'/>
      </data-member>
    </union-decl>
    <pointer-type-def type-id='a84c031d' size-in-bits='64' id='26a90f95'/>
    <qualified-type-def type-id='52d36d41' const='yes' id='17cc5126'/>
    <pointer-type-def type-id='17cc5126' size-in-bits='64' id='82a395e4'/>
    <pointer-type-def type-id='a752caf1' size-in-bits='64' id='4b860c99'/>
    <pointer-type-def type-id='52d36d41' size-in-bits='64' id='1f6b23c9'/>
    <pointer-type-def type-id='64efa107' size-in-bits='64' id='d8e753bf'/>
    <function-decl name='rs_ring_aux_size' mangled-name='rs_ring_aux_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_ring_aux_size@@RINGSIDE_0.1'>
      <parameter type-id='82a395e4' name='ring'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='rs_ring_aux_peek' mangled-name='rs_ring_aux_peek' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_ring_aux_peek@@RINGSIDE_0.1'>
      <parameter type-id='1f6b23c9' name='ring'/>
      <return type-id='b018ad4a'/>
    </function-decl>
    <function-decl name='rs_ring_aux_consume' mangled-name='rs_ring_aux_consume' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_ring_aux_consume@@RINGSIDE_0.1'>
      <parameter type-id='1f6b23c9' name='ring'/>
      <parameter type-id='b59d7dce' name='size'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='rs_ring_aux_snapshot' mangled-name='rs_ring_aux_snapshot' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_ring_aux_snapshot@@RINGSIDE_0.1'>
      <parameter type-id='1f6b23c9' name='ring'/>
      <parameter type-id='d8e753bf' name='snapshot'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../src/ring/drain.c' language='LANG_C11'>
    <type-decl name='long int' size-in-bits='64' id='95e97e60'/>
    <class-decl name='rs_span' size-in-bits='128' is-struct='yes' visibility='default' id='4497a4eb'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='at' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='end' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__ssize_t' type-id='95e97e60' id='41060289'/>
    <typedef-decl name='rs_record_fn' type-id='a878e97c' id='683af716'/>
    <typedef-decl name='ssize_t' type-id='41060289' id='79a0948f'/>
    <pointer-type-def type-id='683af716' size-in-bits='64' id='ff9e389b'/>
    <function-decl name='rs_ring_pending' mangled-name='rs_ring_pending' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_ring_pending@@RINGSIDE_0.1'>
      <parameter type-id='82a395e4' name='ring'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='rs_ring_first_span' mangled-name='rs_ring_first_span' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_ring_first_span@@RINGSIDE_0.1'>
      <parameter type-id='1f6b23c9' name='ring'/>
      <return type-id='4497a4eb'/>
    </function-decl>
    <function-decl name='rs_ring_next_span' mangled-name='rs_ring_next_span' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_ring_next_span@@RINGSIDE_0.1'>
      <parameter type-id='1f6b23c9' name='ring'/>
      <parameter type-id='80f4b756' name='reached'/>
      <return type-id='4497a4eb'/>
    </function-decl>
    <function-decl name='rs_ring_release_span' mangled-name='rs_ring_release_span' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_ring_release_span@@RINGSIDE_0.1'>
      <parameter type-id='1f6b23c9' name='ring'/>
      <parameter type-id='80f4b756' name='reached'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_ring_drain' mangled-name='rs_ring_drain' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_ring_drain@@RINGSIDE_0.1'>
      <parameter type-id='1f6b23c9' name='ring'/>
      <parameter type-id='ff9e389b' name='callback'/>
      <parameter type-id='eaa32e2f' name='context'/>
      <return type-id='79a0948f'/>
    </function-decl>
    <function-decl name='rs_ring_peek' mangled-name='rs_ring_peek' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_ring_peek@@RINGSIDE_0.1'>
      <parameter type-id='1f6b23c9' name='ring'/>
      <return type-id='b018ad4a'/>
    </function-decl>
    <function-decl name='rs_ring_consume' mangled-name='rs_ring_consume' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_ring_consume@@RINGSIDE_0.1'>
      <parameter type-id='1f6b23c9' name='ring'/>
      <parameter type-id='b59d7dce' name='size'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../src/ring/exports.c' language='LANG_C11'>
    <class-decl name='rs_batch' size-in-bits='192' is-struct='yes' visibility='default' id='919f7971'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='ring' type-id='1f6b23c9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='span' type-id='4497a4eb' visibility='default'/>
      </data-member>
    </class-decl>
    <qualified-type-def type-id='1366fbf0' const='yes' id='5738c277'/>
    <pointer-type-def type-id='5738c277' size-in-bits='64' id='ab59f867'/>
    <pointer-type-def type-id='919f7971' size-in-bits='64' id='04908519'/>
    <pointer-type-def type-id='9c313c2d' size-in-bits='64' id='5d6479ae'/>
    <function-decl name='rs_regs_get' mangled-name='rs_regs_get' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_regs_get@@RINGSIDE_0.1'>
      <parameter type-id='ab59f867' name='regs'/>
      <parameter type-id='f0981eed' name='number'/>
      <parameter type-id='5d6479ae' name='value'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='rs_record_field' mangled-name='rs_record_field' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_record_field@@RINGSIDE_0.1'>
      <parameter type-id='a8d2671e' name='record'/>
      <parameter type-id='cf600645' name='position'/>
      <return type-id='eaa32e2f'/>
    </function-decl>
    <function-decl name='rs_record_time' mangled-name='rs_record_time' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_record_time@@RINGSIDE_0.1'>
      <parameter type-id='8be8d758' name='layout'/>
      <parameter type-id='a8d2671e' name='record'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='rs_record_id' mangled-name='rs_record_id' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_record_id@@RINGSIDE_0.1'>
      <parameter type-id='8be8d758' name='layout'/>
      <parameter type-id='a8d2671e' name='record'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='rs_record_pid' mangled-name='rs_record_pid' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_record_pid@@RINGSIDE_0.1'>
      <parameter type-id='8be8d758' name='layout'/>
      <parameter type-id='a8d2671e' name='record'/>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='rs_record_tid' mangled-name='rs_record_tid' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_record_tid@@RINGSIDE_0.1'>
      <parameter type-id='8be8d758' name='layout'/>
      <parameter type-id='a8d2671e' name='record'/>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='rs_record_cpu' mangled-name='rs_record_cpu' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_record_cpu@@RINGSIDE_0.1'>
      <parameter type-id='8be8d758' name='layout'/>
      <parameter type-id='a8d2671e' name='record'/>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='rs_batch_begin' mangled-name='rs_batch_begin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_batch_begin@@RINGSIDE_0.1'>
      <parameter type-id='1f6b23c9' name='ring'/>
      <return type-id='919f7971'/>
    </function-decl>
    <function-decl name='rs_batch_next' mangled-name='rs_batch_next' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_batch_next@@RINGSIDE_0.1'>
      <parameter type-id='04908519' name='batch'/>
      <return type-id='a8d2671e'/>
    </function-decl>
    <function-decl name='rs_batch_end' mangled-name='rs_batch_end' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_batch_end@@RINGSIDE_0.1'>
      <parameter type-id='04908519' name='batch'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../src/ring/ring.c' language='LANG_C11'>
    <class-decl name='rs_ring_options' size-in-bits='384' is-struct='yes' visibility='default' id='b35a7594'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='data_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='flush' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='aux_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='cpu' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='tid' type-id='587f89d2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='channel' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='overwrite' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='360'>
        <var-decl name='aux_overwrite' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <qualified-type-def type-id='b35a7594' const='yes' id='1db1d1df'/>
    <pointer-type-def type-id='1db1d1df' size-in-bits='64' id='b3ed84af'/>
    <function-decl name='rs_ring_new' mangled-name='rs_ring_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_ring_new@@RINGSIDE_0.1'>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='1f6b23c9'/>
    </function-decl>
    <function-decl name='rs_ring_ref' mangled-name='rs_ring_ref' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_ring_ref@@RINGSIDE_0.1'>
      <parameter type-id='1f6b23c9' name='ring'/>
      <return type-id='1f6b23c9'/>
    </function-decl>
    <function-decl name='rs_ring_unref' mangled-name='rs_ring_unref' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_ring_unref@@RINGSIDE_0.1'>
      <parameter type-id='1f6b23c9' name='ring'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='rs_ring_map' mangled-name='rs_ring_map' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_ring_map@@RINGSIDE_0.1'>
      <parameter type-id='1f6b23c9' name='ring'/>
      <parameter type-id='95e97e5e' name='fd'/>
      <parameter type-id='b3ed84af' name='options'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_ring_unmap' mangled-name='rs_ring_unmap' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_ring_unmap@@RINGSIDE_0.1'>
      <parameter type-id='1f6b23c9' name='ring'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='rs_ring_pause' mangled-name='rs_ring_pause' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_ring_pause@@RINGSIDE_0.1'>
      <parameter type-id='1f6b23c9' name='ring'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_ring_resume' mangled-name='rs_ring_resume' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_ring_resume@@RINGSIDE_0.1'>
      <parameter type-id='1f6b23c9' name='ring'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_ring_set_flush' mangled-name='rs_ring_set_flush' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_ring_set_flush@@RINGSIDE_0.1'>
      <parameter type-id='1f6b23c9' name='ring'/>
      <parameter type-id='b59d7dce' name='bytes'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='rs_ring_fd' mangled-name='rs_ring_fd' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_ring_fd@@RINGSIDE_0.1'>
      <parameter type-id='82a395e4' name='ring'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_ring_cpu' mangled-name='rs_ring_cpu' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_ring_cpu@@RINGSIDE_0.1'>
      <parameter type-id='82a395e4' name='ring'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_ring_tid' mangled-name='rs_ring_tid' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_ring_tid@@RINGSIDE_0.1'>
      <parameter type-id='82a395e4' name='ring'/>
      <return type-id='587f89d2'/>
    </function-decl>
    <function-decl name='rs_ring_channel' mangled-name='rs_ring_channel' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_ring_channel@@RINGSIDE_0.1'>
      <parameter type-id='82a395e4' name='ring'/>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='rs_ring_size' mangled-name='rs_ring_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_ring_size@@RINGSIDE_0.1'>
      <parameter type-id='82a395e4' name='ring'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='rs_ring_is_overwrite' mangled-name='rs_ring_is_overwrite' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_ring_is_overwrite@@RINGSIDE_0.1'>
      <parameter type-id='82a395e4' name='ring'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='rs_ring_page' mangled-name='rs_ring_page' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_ring_page@@RINGSIDE_0.1'>
      <parameter type-id='82a395e4' name='ring'/>
      <return type-id='4b860c99'/>
    </function-decl>
    <function-decl name='rs_ring_set_context' mangled-name='rs_ring_set_context' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_ring_set_context@@RINGSIDE_0.1'>
      <parameter type-id='1f6b23c9' name='ring'/>
      <parameter type-id='eaa32e2f' name='context'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='rs_ring_context' mangled-name='rs_ring_context' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_ring_context@@RINGSIDE_0.1'>
      <parameter type-id='82a395e4' name='ring'/>
      <return type-id='eaa32e2f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../src/ring/snapshot.c' language='LANG_C11'>
    <qualified-type-def type-id='64efa107' const='yes' id='79d96088'/>
    <pointer-type-def type-id='79d96088' size-in-bits='64' id='73331f06'/>
    <qualified-type-def type-id='1f6b23c9' const='yes' id='55af8b66'/>
    <pointer-type-def type-id='55af8b66' size-in-bits='64' id='2f5848a4'/>
    <function-decl name='rs_ring_snapshot' mangled-name='rs_ring_snapshot' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_ring_snapshot@@RINGSIDE_0.1'>
      <parameter type-id='2f5848a4' name='rings'/>
      <parameter type-id='b59d7dce' name='count'/>
      <parameter type-id='d8e753bf' name='snapshots'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_snapshot_next' mangled-name='rs_snapshot_next' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_snapshot_next@@RINGSIDE_0.1'>
      <parameter type-id='73331f06' name='snapshot'/>
      <parameter type-id='a8d2671e' name='previous'/>
      <return type-id='a8d2671e'/>
    </function-decl>
    <function-decl name='rs_snapshot_free' mangled-name='rs_snapshot_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_snapshot_free@@RINGSIDE_0.1'>
      <parameter type-id='d8e753bf' name='snapshot'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
</abi-corpus>
