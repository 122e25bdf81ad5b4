<abi-corpus version='2.1' architecture='elf-amd-x86_64' soname='libringside-profile.so.0'>
  <elf-function-symbols>
    <elf-symbol name='rs_flight_get_status' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_flight_get_status_at' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_flight_snapshot' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_flight_snapshot_at' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_flight_start' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_flight_stop' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_flight_trigger' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_recording_close' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_recording_event' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_recording_field' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_recording_frame' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_recording_info' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_recording_next' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_recording_note' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_recording_open' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_recording_open_fd' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_recording_resolve_address' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_recording_resolve_stack' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_recording_truncation' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_recording_writer_add' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_recording_writer_add_aux' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_recording_writer_add_aux_info' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_recording_writer_add_build_id' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_recording_writer_add_event' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_recording_writer_add_events' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_recording_writer_end_round' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_recording_writer_finish' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_recording_writer_flush' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_recording_writer_free' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_recording_writer_new' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_recording_writer_new_like' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_recording_writer_open' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_recording_writer_open_fd' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_recording_writer_set_note' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='../src/flight/api.c' language='LANG_C11'>
    <class-decl name='rs_flight_options' size-in-bits='960' is-struct='yes' visibility='default' id='d2430dc0'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='directory' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='pid' type-id='587f89d2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='cgroup' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='frequency' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='window' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='after' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='burst' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='max_memory' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='max_files' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='max_bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='triggers' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='on_snapshot' type-id='8102f025' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='warn' type-id='8102f025' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_flight_status' size-in-bits='832' is-struct='yes' visibility='default' id='2aaa43d0'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='pid' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='uptime' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='wanted_window' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='window' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='memory' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='max_memory' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='samples' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='lost_samples' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='snapshots' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='failed_snapshots' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='suppressed_triggers' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='longest_gap' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__pid_t' type-id='95e97e5e' id='3629bad8'/>
    <typedef-decl name='pid_t' type-id='3629bad8' id='587f89d2'/>
    <pointer-type-def type-id='a84c031d' size-in-bits='64' id='26a90f95'/>
    <qualified-type-def type-id='d2430dc0' const='yes' id='cb0fedf3'/>
    <pointer-type-def type-id='cb0fedf3' size-in-bits='64' id='83136c9b'/>
    <pointer-type-def type-id='317e7165' size-in-bits='64' id='7726c345'/>
    <pointer-type-def type-id='2aaa43d0' size-in-bits='64' id='39d0c2b6'/>
    <function-decl name='rs_flight_start' mangled-name='rs_flight_start' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_flight_start@@RINGSIDE_PROFILE_0.1'>
      <parameter type-id='83136c9b' name='options'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='7726c345'/>
    </function-decl>
    <function-decl name='rs_flight_stop' mangled-name='rs_flight_stop' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_flight_stop@@RINGSIDE_PROFILE_0.1'>
      <parameter type-id='7726c345' name='flight'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='rs_flight_snapshot' mangled-name='rs_flight_snapshot' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_flight_snapshot@@RINGSIDE_PROFILE_0.1'>
      <parameter type-id='7726c345' name='flight'/>
      <parameter type-id='80f4b756' name='reason'/>
      <parameter type-id='26a90f95' name='path'/>
      <parameter type-id='b59d7dce' name='path_size'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_flight_get_status' mangled-name='rs_flight_get_status' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_flight_get_status@@RINGSIDE_PROFILE_0.1'>
      <parameter type-id='7726c345' name='flight'/>
      <parameter type-id='39d0c2b6' name='status'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <class-decl name='rs_flight' is-struct='yes' visibility='default' is-declaration-only='yes' id='317e7165'/>
    <function-type size-in-bits='64' id='fda39aa9'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='../src/flight/recorder.c' language='LANG_C11'>
    <function-decl name='rs_flight_trigger' mangled-name='rs_flight_trigger' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_flight_trigger@@RINGSIDE_PROFILE_0.1'>
      <parameter type-id='7726c345' name='flight'/>
      <parameter type-id='80f4b756' name='reason'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../src/api/recording.c' language='LANG_C11'>
    <type-decl name='bool' size-in-bits='8' id='c894953d'/>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='4064' id='040ffb78'>
      <subrange length='508' type-id='f0981eeb' id='29bc7ef0'/>
    </array-type-def>
    <enum-decl name='rs_stack_end' id='c7f8f54a'>
      <underlying-type type-id='9cac1fee'/>
    </enum-decl>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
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
    <class-decl name='rs_recorded_event' size-in-bits='448' is-struct='yes' visibility='default' id='95056260'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='index' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='attr' type-id='12dfbee8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='layout' type-id='8be8d758' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='ids' type-id='713a56f5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='id_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='leader' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_recorded_frame' size-in-bits='576' is-struct='yes' visibility='default' id='03ebe2a5'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='address' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='module' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='module_path' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='module_offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='function' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='raw_function' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='function_offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='file' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='line' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='544'>
        <var-decl name='is_inlined' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='552'>
        <var-decl name='is_kernel' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_recorded_item' size-in-bits='448' is-struct='yes' visibility='default' id='c712b1a7'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='record' type-id='a8d2671e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='event' type-id='3705fb37' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='time' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='sample' type-id='c65fe714' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='decoded' type-id='2126fbb9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='comm' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='is_repeat' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_recording' size-in-bits='11968' is-struct='yes' visibility='default' id='c584fc3a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='options' type-id='eee35f9b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='option_text' type-id='62a0d81e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='source' type-id='82023cd8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='objects' type-id='4a1b793d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='symbolizer' type-id='606004df' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='machine' type-id='ff995e3a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='info' type-id='212c962b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2048'>
        <var-decl name='events' type-id='e9c5a0a6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2112'>
        <var-decl name='batch' type-id='633a355b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2176'>
        <var-decl name='next_item' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2240'>
        <var-decl name='damaged_records' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2304'>
        <var-decl name='failure' type-id='64bcceef' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='6400'>
        <var-decl name='item' type-id='c712b1a7' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='6848'>
        <var-decl name='sample' type-id='d8ab9ecd' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='9728'>
        <var-decl name='decoded' type-id='16635556' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='11136'>
        <var-decl name='carrier' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='11200'>
        <var-decl name='task' type-id='a57efab6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='11392'>
        <var-decl name='chain_maker' type-id='399485fb' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='11520'>
        <var-decl name='chain_memory' type-id='62a0d81e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='11712'>
        <var-decl name='frames' type-id='e7f43f72' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='11904'>
        <var-decl name='stack_end' type-id='c7f8f54a' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_recording_info' size-in-bits='1088' is-struct='yes' visibility='default' id='212c962b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='hostname' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='os_release' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='arch' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='cpu_description' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='recorder_version' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='command_line' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='command_line_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='event_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='cpus_available' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='544'>
        <var-decl name='cpus_online' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='first_sample_time' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='last_sample_time' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='clock_time' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='wall_time' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='is_big_endian' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='840'>
        <var-decl name='is_cut_short' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='bytes_read' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='bytes_total' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='skipped_records' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_recording_options' size-in-bits='512' is-struct='yes' visibility='default' id='eee35f9b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='symfs' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='kallsyms' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='vmlinux' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='memory' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='warn' type-id='8102f025' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='flags' type-id='9c313c2d' visibility='default'/>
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
    <class-decl name='__anonymous_struct__' size-in-bits='192' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f72'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='items' type-id='9a6dd6e5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='capacity' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__s32' type-id='95e97e5e' id='3158a266'/>
    <typedef-decl name='__u16' type-id='f0981eec' id='d315442e'/>
    <typedef-decl name='__u32' type-id='f0981eed' id='3f1a6b60'/>
    <typedef-decl name='__u64' type-id='f0981eee' id='d3130597'/>
    <typedef-decl name='__uint16_t' type-id='f0981eec' id='253c2d2a'/>
    <typedef-decl name='__uint32_t' type-id='f0981eed' id='62f1140c'/>
    <typedef-decl name='__uint64_t' type-id='f0981eeb' id='8910171f'/>
    <typedef-decl name='__uint8_t' type-id='002ac4a6' id='c51d6389'/>
    <typedef-decl name='size_t' type-id='f0981eeb' id='b59d7dce'/>
    <typedef-decl name='uint16_t' type-id='253c2d2a' id='149c6638'/>
    <typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <typedef-decl name='uint8_t' type-id='c51d6389' id='b96825af'/>
    <array-type-def dimensions='1' type-id='8f92235e' size-in-bits='160' id='736fb5aa'>
      <subrange length='5' type-id='f0981eeb' id='53010e10'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='1024' id='b316cf0d'>
      <subrange length='16' type-id='f0981eeb' id='848d0938'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='512' id='c5d13f42'>
      <subrange length='8' type-id='f0981eeb' id='56e0c0b1'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='b96825af' size-in-bits='160' id='013f0a7a'>
      <subrange length='20' type-id='f0981eeb' id='fdca39cf'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='b96825af' size-in-bits='64' id='13339fda'>
      <subrange length='8' type-id='f0981eeb' id='56e0c0b1'/>
    </array-type-def>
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
    <union-decl name='__anonymous_union__4' size-in-bits='1024' is-anonymous='yes' visibility='default' id='ac5ab599'>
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
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee'/>
    <type-decl name='unsigned char' size-in-bits='8' id='002ac4a6'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eed'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eeb'/>
    <type-decl name='unsigned long long int' size-in-bits='64' id='f0981eee'/>
    <type-decl name='unsigned short int' size-in-bits='16' id='f0981eec'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <qualified-type-def type-id='80f4b756' const='yes' id='b99c00c9'/>
    <pointer-type-def type-id='b99c00c9' size-in-bits='64' id='13956559'/>
    <qualified-type-def type-id='c25adaa0' const='yes' id='ae66528b'/>
    <pointer-type-def type-id='ae66528b' size-in-bits='64' id='2c141373'/>
    <qualified-type-def type-id='e57536d9' const='yes' id='398e3652'/>
    <pointer-type-def type-id='398e3652' size-in-bits='64' id='12dfbee8'/>
    <qualified-type-def type-id='15475393' const='yes' id='27106700'/>
    <pointer-type-def type-id='27106700' size-in-bits='64' id='a8d2671e'/>
    <qualified-type-def type-id='8e37e616' const='yes' id='46dc6411'/>
    <pointer-type-def type-id='46dc6411' size-in-bits='64' id='c7f1c8e1'/>
    <qualified-type-def type-id='1eb7e385' const='yes' id='00cdc262'/>
    <pointer-type-def type-id='00cdc262' size-in-bits='64' id='8be8d758'/>
    <qualified-type-def type-id='16635556' const='yes' id='1f338d29'/>
    <pointer-type-def type-id='1f338d29' size-in-bits='64' id='2126fbb9'/>
    <qualified-type-def type-id='95056260' const='yes' id='5fddb667'/>
    <pointer-type-def type-id='5fddb667' size-in-bits='64' id='3705fb37'/>
    <qualified-type-def type-id='c712b1a7' const='yes' id='50f1570e'/>
    <pointer-type-def type-id='50f1570e' size-in-bits='64' id='8fec2dac'/>
    <pointer-type-def type-id='8fec2dac' size-in-bits='64' id='16cba9f2'/>
    <qualified-type-def type-id='c584fc3a' const='yes' id='8e30f3f7'/>
    <pointer-type-def type-id='8e30f3f7' size-in-bits='64' id='b40fe4e7'/>
    <qualified-type-def type-id='212c962b' const='yes' id='a0767da4'/>
    <pointer-type-def type-id='a0767da4' size-in-bits='64' id='2887a68a'/>
    <qualified-type-def type-id='eee35f9b' const='yes' id='3d14f686'/>
    <pointer-type-def type-id='3d14f686' size-in-bits='64' id='d40050c4'/>
    <qualified-type-def type-id='d8ab9ecd' const='yes' id='89a23936'/>
    <pointer-type-def type-id='89a23936' size-in-bits='64' id='c65fe714'/>
    <qualified-type-def type-id='9c313c2d' const='yes' id='c3b7ba7d'/>
    <pointer-type-def type-id='c3b7ba7d' size-in-bits='64' id='713a56f5'/>
    <qualified-type-def type-id='b96825af' const='yes' id='2b61797f'/>
    <pointer-type-def type-id='2b61797f' size-in-bits='64' id='9f7200cf'/>
    <pointer-type-def type-id='64bcceef' size-in-bits='64' id='651cd2d7'/>
    <pointer-type-def type-id='068fb6db' size-in-bits='64' id='633a355b'/>
    <pointer-type-def type-id='34b722cc' size-in-bits='64' id='ff995e3a'/>
    <pointer-type-def type-id='d8aa9ddd' size-in-bits='64' id='4a1b793d'/>
    <pointer-type-def type-id='95056260' size-in-bits='64' id='e9c5a0a6'/>
    <pointer-type-def type-id='03ebe2a5' size-in-bits='64' id='9a6dd6e5'/>
    <pointer-type-def type-id='c584fc3a' size-in-bits='64' id='799198a8'/>
    <pointer-type-def type-id='29de131a' size-in-bits='64' id='82023cd8'/>
    <pointer-type-def type-id='2dbf27f7' size-in-bits='64' id='606004df'/>
    <pointer-type-def type-id='b59d7dce' size-in-bits='64' id='78c01427'/>
    <pointer-type-def type-id='fda39aa9' size-in-bits='64' id='8102f025'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <class-decl name='rs_machine' is-struct='yes' visibility='default' is-declaration-only='yes' id='34b722cc'/>
    <class-decl name='rs_objects' is-struct='yes' visibility='default' is-declaration-only='yes' id='d8aa9ddd'/>
    <class-decl name='rs_symbolizer' is-struct='yes' visibility='default' is-declaration-only='yes' id='2dbf27f7'/>
    <type-decl name='void' id='48b5725f'/>
    <function-decl name='rs_recording_open' mangled-name='rs_recording_open' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_recording_open@@RINGSIDE_PROFILE_0.1'>
      <parameter type-id='80f4b756' name='path'/>
      <parameter type-id='d40050c4' name='options'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='799198a8'/>
    </function-decl>
    <function-decl name='rs_recording_open_fd' mangled-name='rs_recording_open_fd' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_recording_open_fd@@RINGSIDE_PROFILE_0.1'>
      <parameter type-id='95e97e5e' name='fd'/>
      <parameter type-id='d40050c4' name='options'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='799198a8'/>
    </function-decl>
    <function-decl name='rs_recording_close' mangled-name='rs_recording_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_recording_close@@RINGSIDE_PROFILE_0.1'>
      <parameter type-id='799198a8' name='recording'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='rs_recording_info' mangled-name='rs_recording_info' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_recording_info@@RINGSIDE_PROFILE_0.1'>
      <parameter type-id='799198a8' name='recording'/>
      <return type-id='2887a68a'/>
    </function-decl>
    <function-decl name='rs_recording_event' mangled-name='rs_recording_event' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_recording_event@@RINGSIDE_PROFILE_0.1'>
      <parameter type-id='b40fe4e7' name='recording'/>
      <parameter type-id='b59d7dce' name='index'/>
      <return type-id='3705fb37'/>
    </function-decl>
    <function-decl name='rs_recording_note' mangled-name='rs_recording_note' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_recording_note@@RINGSIDE_PROFILE_0.1'>
      <parameter type-id='b40fe4e7' name='recording'/>
      <parameter type-id='80f4b756' name='key'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='rs_recording_next' mangled-name='rs_recording_next' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_recording_next@@RINGSIDE_PROFILE_0.1'>
      <parameter type-id='799198a8' name='recording'/>
      <parameter type-id='16cba9f2' name='item'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_recording_field' mangled-name='rs_recording_field' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_recording_field@@RINGSIDE_PROFILE_0.1'>
      <parameter type-id='799198a8' name='recording'/>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='78c01427' name='size'/>
      <return type-id='eaa32e2f'/>
    </function-decl>
    <class-decl name='rs_arena' is-struct='yes' visibility='default' is-declaration-only='yes' id='62a0d81e'/>
    <class-decl name='rs_task' is-struct='yes' visibility='default' is-declaration-only='yes' id='a57efab6'/>
    <class-decl name='rs_chain_maker' is-struct='yes' visibility='default' is-declaration-only='yes' id='399485fb'/>
    <class-decl name='rs_item_batch' is-struct='yes' visibility='default' is-declaration-only='yes' id='068fb6db'/>
    <class-decl name='rs_source' is-struct='yes' visibility='default' is-declaration-only='yes' id='29de131a'/>
  </abi-instr>
  <abi-instr address-size='64' path='../src/api/recording_writer.c' language='LANG_C11'>
    <array-type-def dimensions='1' type-id='0f042891' size-in-bits='256' id='c69109d3'>
      <subrange length='2' type-id='f0981eeb' id='52efc4ef'/>
    </array-type-def>
    <class-decl name='iovec' size-in-bits='128' is-struct='yes' visibility='default' id='0f042891'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='iov_base' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='iov_len' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_aux_data' size-in-bits='576' is-struct='yes' visibility='default' id='4c629828'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='parts' type-id='c69109d3' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='reference' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='area' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='tid' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='cpu' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='544'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_write_options' size-in-bits='128' is-struct='yes' visibility='default' id='b8788b53'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='compression_level' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int32_t' type-id='95e97e5e' id='33f57a65'/>
    <typedef-decl name='int32_t' type-id='33f57a65' id='3ff5601b'/>
    <qualified-type-def type-id='4c629828' const='yes' id='21db4407'/>
    <pointer-type-def type-id='21db4407' size-in-bits='64' id='792c52d7'/>
    <qualified-type-def type-id='10b4ea32' const='yes' id='4e86e3cd'/>
    <pointer-type-def type-id='4e86e3cd' size-in-bits='64' id='8558c4a5'/>
    <qualified-type-def type-id='b8788b53' const='yes' id='f6a46ab2'/>
    <pointer-type-def type-id='f6a46ab2' size-in-bits='64' id='dcd3cd48'/>
    <pointer-type-def type-id='715554b0' size-in-bits='64' id='7f776176'/>
    <class-decl name='rs_event_list' is-struct='yes' visibility='default' is-declaration-only='yes' id='10b4ea32'/>
    <class-decl name='rs_recording_writer' is-struct='yes' visibility='default' is-declaration-only='yes' id='715554b0'/>
    <function-decl name='rs_recording_writer_new' mangled-name='rs_recording_writer_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_recording_writer_new@@RINGSIDE_PROFILE_0.1'>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='7f776176'/>
    </function-decl>
    <function-decl name='rs_recording_writer_new_like' mangled-name='rs_recording_writer_new_like' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_recording_writer_new_like@@RINGSIDE_PROFILE_0.1'>
      <parameter type-id='b40fe4e7' name='recording'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='7f776176'/>
    </function-decl>
    <function-decl name='rs_recording_writer_free' mangled-name='rs_recording_writer_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_recording_writer_free@@RINGSIDE_PROFILE_0.1'>
      <parameter type-id='7f776176' name='writer'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='rs_recording_writer_add_event' mangled-name='rs_recording_writer_add_event' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_recording_writer_add_event@@RINGSIDE_PROFILE_0.1'>
      <parameter type-id='7f776176' name='writer'/>
      <parameter type-id='12dfbee8' name='attr'/>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='713a56f5' name='ids'/>
      <parameter type-id='b59d7dce' name='id_count'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_recording_writer_add_events' mangled-name='rs_recording_writer_add_events' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_recording_writer_add_events@@RINGSIDE_PROFILE_0.1'>
      <parameter type-id='7f776176' name='writer'/>
      <parameter type-id='8558c4a5' name='list'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_recording_writer_add_build_id' mangled-name='rs_recording_writer_add_build_id' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_recording_writer_add_build_id@@RINGSIDE_PROFILE_0.1'>
      <parameter type-id='7f776176' name='writer'/>
      <parameter type-id='80f4b756' name='path'/>
      <parameter type-id='c894953d' name='is_kernel'/>
      <parameter type-id='eaa32e2f' name='build_id'/>
      <parameter type-id='b59d7dce' name='size'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_recording_writer_set_note' mangled-name='rs_recording_writer_set_note' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_recording_writer_set_note@@RINGSIDE_PROFILE_0.1'>
      <parameter type-id='7f776176' name='writer'/>
      <parameter type-id='80f4b756' name='key'/>
      <parameter type-id='80f4b756' name='value'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_recording_writer_open' mangled-name='rs_recording_writer_open' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_recording_writer_open@@RINGSIDE_PROFILE_0.1'>
      <parameter type-id='7f776176' name='writer'/>
      <parameter type-id='80f4b756' name='path'/>
      <parameter type-id='dcd3cd48' name='options'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_recording_writer_open_fd' mangled-name='rs_recording_writer_open_fd' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_recording_writer_open_fd@@RINGSIDE_PROFILE_0.1'>
      <parameter type-id='7f776176' name='writer'/>
      <parameter type-id='95e97e5e' name='fd'/>
      <parameter type-id='dcd3cd48' name='options'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_recording_writer_add' mangled-name='rs_recording_writer_add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_recording_writer_add@@RINGSIDE_PROFILE_0.1'>
      <parameter type-id='7f776176' name='writer'/>
      <parameter type-id='a8d2671e' name='record'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_recording_writer_end_round' mangled-name='rs_recording_writer_end_round' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_recording_writer_end_round@@RINGSIDE_PROFILE_0.1'>
      <parameter type-id='7f776176' name='writer'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_recording_writer_add_aux_info' mangled-name='rs_recording_writer_add_aux_info' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_recording_writer_add_aux_info@@RINGSIDE_PROFILE_0.1'>
      <parameter type-id='7f776176' name='writer'/>
      <parameter type-id='8f92235e' name='type'/>
      <parameter type-id='713a56f5' name='words'/>
      <parameter type-id='b59d7dce' name='count'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_recording_writer_add_aux' mangled-name='rs_recording_writer_add_aux' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_recording_writer_add_aux@@RINGSIDE_PROFILE_0.1'>
      <parameter type-id='7f776176' name='writer'/>
      <parameter type-id='792c52d7' name='theirs'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_recording_writer_flush' mangled-name='rs_recording_writer_flush' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_recording_writer_flush@@RINGSIDE_PROFILE_0.1'>
      <parameter type-id='7f776176' name='writer'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_recording_writer_finish' mangled-name='rs_recording_writer_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_recording_writer_finish@@RINGSIDE_PROFILE_0.1'>
      <parameter type-id='7f776176' name='writer'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../src/api/resolve.c' language='LANG_C11'>
    <qualified-type-def type-id='03ebe2a5' const='yes' id='d346052e'/>
    <pointer-type-def type-id='d346052e' size-in-bits='64' id='9b39e54c'/>
    <function-decl name='rs_recording_resolve_stack' mangled-name='rs_recording_resolve_stack' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_recording_resolve_stack@@RINGSIDE_PROFILE_0.1'>
      <parameter type-id='799198a8' name='recording'/>
      <parameter type-id='f0981eed' name='flags'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_recording_resolve_address' mangled-name='rs_recording_resolve_address' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_recording_resolve_address@@RINGSIDE_PROFILE_0.1'>
      <parameter type-id='799198a8' name='recording'/>
      <parameter type-id='9c313c2d' name='address'/>
      <parameter type-id='f0981eed' name='flags'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_recording_frame' mangled-name='rs_recording_frame' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_recording_frame@@RINGSIDE_PROFILE_0.1'>
      <parameter type-id='b40fe4e7' name='recording'/>
      <parameter type-id='b59d7dce' name='index'/>
      <return type-id='9b39e54c'/>
    </function-decl>
    <function-decl name='rs_recording_truncation' mangled-name='rs_recording_truncation' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_recording_truncation@@RINGSIDE_PROFILE_0.1'>
      <parameter type-id='b40fe4e7' name='recording'/>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../src/flight/client.c' language='LANG_C11'>
    <function-decl name='rs_flight_snapshot_at' mangled-name='rs_flight_snapshot_at' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_flight_snapshot_at@@RINGSIDE_PROFILE_0.1'>
      <parameter type-id='80f4b756' name='directory'/>
      <parameter type-id='80f4b756' name='reason'/>
      <parameter type-id='26a90f95' name='path'/>
      <parameter type-id='b59d7dce' name='path_size'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_flight_get_status_at' mangled-name='rs_flight_get_status_at' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_flight_get_status_at@@RINGSIDE_PROFILE_0.1'>
      <parameter type-id='80f4b756' name='directory'/>
      <parameter type-id='39d0c2b6' name='status'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
</abi-corpus>
