<abi-corpus version='2.1' architecture='elf-amd-x86_64' soname='libringside-profile.so.0'>
  <elf-function-symbols>
    <elf-symbol name='rs_flight_get_status' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_flight_get_status_at' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_flight_snapshot' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_flight_snapshot_at' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_flight_start' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_flight_stop' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_flight_trigger' version='RINGSIDE_PROFILE_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_profile_close' version='RINGSIDE_PROFILE_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_profile_event' version='RINGSIDE_PROFILE_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_profile_export' version='RINGSIDE_PROFILE_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_profile_export_fd' version='RINGSIDE_PROFILE_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_profile_finding' version='RINGSIDE_PROFILE_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_profile_list_rows' version='RINGSIDE_PROFILE_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_profile_list_stacks' version='RINGSIDE_PROFILE_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_profile_load' version='RINGSIDE_PROFILE_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_profile_row' version='RINGSIDE_PROFILE_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_profile_stack' version='RINGSIDE_PROFILE_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_profiler_command' version='RINGSIDE_PROFILE_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_profiler_start' version='RINGSIDE_PROFILE_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_profiler_stop' version='RINGSIDE_PROFILE_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='rs_profiler_wait' version='RINGSIDE_PROFILE_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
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
  <abi-instr address-size='64' path='../src/api/profile.c' language='LANG_C11'>
    <type-decl name='bool' size-in-bits='8' id='c894953d'/>
    <type-decl name='double' size-in-bits='64' id='a0eb0f08'/>
    <enum-decl name='rs_code_kind' id='5918b610'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='RS_CODE_PROGRAM' value='0'/>
      <enumerator name='RS_CODE_LIBRARY' value='1'/>
      <enumerator name='RS_CODE_KERNEL' value='2'/>
      <enumerator name='RS_CODE_JIT' value='3'/>
      <enumerator name='RS_CODE_UNKNOWN' value='4'/>
      <enumerator name='RS_CODE_MARKER' value='5'/>
    </enum-decl>
    <enum-decl name='rs_event_role' id='c60f1509'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='RS_ROLE_MEASURE' value='0'/>
      <enumerator name='RS_ROLE_SIDE_BAND' value='1'/>
      <enumerator name='RS_ROLE_WAIT' value='2'/>
      <enumerator name='RS_ROLE_WAKE' value='3'/>
      <enumerator name='RS_ROLE_TIMING' value='4'/>
      <enumerator name='RS_ROLE_PART' value='5'/>
      <enumerator name='RS_ROLE_WALL' value='6'/>
    </enum-decl>
    <enum-decl name='rs_thread_state' id='bc7a90fe'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='RS_STATE_RUNNING' value='0'/>
      <enumerator name='RS_STATE_BLOCKED' value='1'/>
      <enumerator name='RS_STATE_RUNNABLE' value='2'/>
    </enum-decl>
    <enum-decl name='rs_weighing' id='fa5e8e44'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='RS_WEIGHING_PERIOD' value='0'/>
      <enumerator name='RS_WEIGHING_BRANCHES' value='1'/>
      <enumerator name='RS_WEIGHING_WEIGHT' value='2'/>
    </enum-decl>
    <class-decl name='rs_event_total' size-in-bits='320' is-struct='yes' visibility='default' id='87053808'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='samples' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='period' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='lost' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='period_is_time' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='264'>
        <var-decl name='is_chosen' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_profile' size-in-bits='5504' is-struct='yes' visibility='default' id='2b4b9d30'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='header' type-id='0f8f95c9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='symbolizer' type-id='606004df' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='events' type-id='e7f43f72' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='main_event' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='wall_event' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='threads' type-id='e7f43f73' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='modules' type-id='e7f43f74' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='functions' type-id='e7f43f75' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='frames' type-id='e7f43f76' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='stacks' type-id='e7f43f77' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1344'>
        <var-decl name='contexts' type-id='e7f43f78' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1536'>
        <var-decl name='rows' type-id='e7f43f79' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1728'>
        <var-decl name='moments' type-id='e7f43f7a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1920'>
        <var-decl name='spans' type-id='e7f43f7b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2112'>
        <var-decl name='losses' type-id='e7f43f7c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2304'>
        <var-decl name='account' type-id='2bc48924' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='4544'>
        <var-decl name='strings' type-id='54d0dc01' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='5056'>
        <var-decl name='labels' type-id='67bbf718' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='5120'>
        <var-decl name='filter' type-id='07286fe7' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='5184'>
        <var-decl name='matches' type-id='f0981eeb' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='5216'>
        <var-decl name='is_tidy' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='5248'>
        <var-decl name='workers' type-id='f0981eeb' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='5312'>
        <var-decl name='results' type-id='e7f43f7d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_profile_account' size-in-bits='2240' is-struct='yes' visibility='default' id='2bc48924'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='samples' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='lost' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='lost_records' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='throttles' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='throttled_time' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='trace_gaps' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='damaged_records' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='stacks' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='truncated' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='stack_ends' type-id='b316cf0d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1600'>
        <var-decl name='sampled_time' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1664'>
        <var-decl name='unsampled_processes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1728'>
        <var-decl name='waits' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1792'>
        <var-decl name='waits_without_stack' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1856'>
        <var-decl name='waits_with_borrowed_stack' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1920'>
        <var-decl name='outside_wakers' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1984'>
        <var-decl name='unmatched_waits' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2048'>
        <var-decl name='has_switches' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2112'>
        <var-decl name='first_time' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2176'>
        <var-decl name='last_time' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_profile_context' size-in-bits='384' is-struct='yes' visibility='default' id='e05022f4'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='event' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='thread' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='cpu' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='waker' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='state' type-id='bc7a90fe' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='cgroup' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='time' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='labels' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_profile_event' size-in-bits='640' is-struct='yes' visibility='default' id='3937cf77'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='role' type-id='c60f1509' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='whole' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='period_is_time' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='136'>
        <var-decl name='period_varies' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='144'>
        <var-decl name='has_stacks' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='samples' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='period' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='all_samples' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='all_period' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='all_period_squares' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='lost' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='period_is_bytes' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='608'>
        <var-decl name='weighing' type-id='fa5e8e44' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_profile_finding' size-in-bits='256' is-struct='yes' visibility='default' id='59cb0fee'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='kind' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='text' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='fix' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='is_serious' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_profile_frame' size-in-bits='192' is-struct='yes' visibility='default' id='0cca4bde'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='function' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='line' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='file' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_profile_function' size-in-bits='448' is-struct='yes' visibility='default' id='b58e20e1'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='raw_name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='file' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='module' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='kind' type-id='5918b610' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='named' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='264'>
        <var-decl name='inlined' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='272'>
        <var-decl name='is_parent' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='start' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='size' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_profile_loss' size-in-bits='192' is-struct='yes' visibility='default' id='f4dcded2'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='time' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='count' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='cpu' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_profile_module' size-in-bits='640' is-struct='yes' visibility='default' id='d9170725'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='path' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='kind' type-id='5918b610' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='object' type-id='84025b3a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='start' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='end' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='samples' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='unnamed_samples' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='unnamed_addresses' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_profile_moment' size-in-bits='192' is-struct='yes' visibility='default' id='bccb73f5'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='time' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='period' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='row' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='cpu' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_profile_options' size-in-bits='1408' is-struct='yes' visibility='default' id='7251ad8d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='flags' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='event' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='format' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='keys' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='comms' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='pids' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='tids' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='dsos' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='symbols' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='cpus' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='time' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='symfs' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='kallsyms' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='vmlinux' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='threads' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='992'>
        <var-decl name='max_stack' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='warn' type-id='8102f025' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='progress' type-id='8052541e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1216'>
        <var-decl name='focus' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1280'>
        <var-decl name='ignore' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1344'>
        <var-decl name='parent' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_profile_result' size-in-bits='192' is-struct='yes' visibility='default' id='8c1d3fec'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='analyser' type-id='251ad265' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='result' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='free' type-id='b7f9d8e6' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_profile_row' size-in-bits='192' is-struct='yes' visibility='default' id='4fa5e253'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='context' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='stack' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='samples' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='period' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_profile_span' size-in-bits='192' is-struct='yes' visibility='default' id='60e33669'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='start' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='end' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='thread' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='state' type-id='bc7a90fe' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_profile_stack' size-in-bits='64' is-struct='yes' visibility='default' id='ed1133f7'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='parent' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='frame' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_profile_thread' size-in-bits='256' is-struct='yes' visibility='default' id='cae8a699'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='pid' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='tid' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='comm' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='process' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='generation' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='process_generation' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='__anonymous_struct__6' size-in-bits='192' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f78'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='items' type-id='80d6dc72' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='capacity' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='__anonymous_struct__' size-in-bits='192' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f72'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='items' type-id='56f97bdf' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='capacity' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='__anonymous_struct__4' size-in-bits='192' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f76'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='items' type-id='21762174' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='capacity' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='__anonymous_struct__3' size-in-bits='192' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f75'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='items' type-id='cd1759e9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='capacity' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='__anonymous_struct__10' size-in-bits='192' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f7c'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='items' type-id='5415ae60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='capacity' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='__anonymous_struct__2' size-in-bits='192' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f74'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='items' type-id='b1412e85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='capacity' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='__anonymous_struct__8' size-in-bits='192' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f7a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='items' type-id='95f64e45' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='capacity' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='__anonymous_struct__11' size-in-bits='192' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f7d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='items' type-id='b89294da' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='capacity' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='__anonymous_struct__7' size-in-bits='192' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f79'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='items' type-id='e5ecaff3' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='capacity' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='__anonymous_struct__9' size-in-bits='192' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f7b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='items' type-id='d62a5f81' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='capacity' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='__anonymous_struct__5' size-in-bits='192' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f77'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='items' type-id='7a73427f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='capacity' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='__anonymous_struct__1' size-in-bits='192' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f73'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='items' type-id='b2e03a51' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='capacity' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int32_t' type-id='95e97e5e' id='33f57a65'/>
    <typedef-decl name='int32_t' type-id='33f57a65' id='3ff5601b'/>
    <array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='1024' id='b316cf0d'>
      <subrange length='16' type-id='f0981eec' id='848d0938'/>
    </array-type-def>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee'/>
    <qualified-type-def type-id='2d4b0c6a' const='yes' id='b5ac370d'/>
    <pointer-type-def type-id='b5ac370d' size-in-bits='64' id='251ad265'/>
    <qualified-type-def type-id='87053808' const='yes' id='c85a32d1'/>
    <pointer-type-def type-id='c85a32d1' size-in-bits='64' id='60fe4121'/>
    <qualified-type-def type-id='8d58f77c' const='yes' id='16f91cf7'/>
    <pointer-type-def type-id='16f91cf7' size-in-bits='64' id='07286fe7'/>
    <qualified-type-def type-id='29644476' const='yes' id='73351499'/>
    <pointer-type-def type-id='73351499' size-in-bits='64' id='0f8f95c9'/>
    <qualified-type-def type-id='086c26e1' const='yes' id='4710fba2'/>
    <pointer-type-def type-id='4710fba2' size-in-bits='64' id='67bbf718'/>
    <qualified-type-def type-id='2b4b9d30' const='yes' id='aca4c399'/>
    <pointer-type-def type-id='aca4c399' size-in-bits='64' id='7a6012c9'/>
    <qualified-type-def type-id='59cb0fee' const='yes' id='2b945f8b'/>
    <pointer-type-def type-id='2b945f8b' size-in-bits='64' id='3b928a73'/>
    <qualified-type-def type-id='7251ad8d' const='yes' id='4685aebc'/>
    <pointer-type-def type-id='4685aebc' size-in-bits='64' id='9a71d622'/>
    <pointer-type-def type-id='74e848bc' size-in-bits='64' id='84025b3a'/>
    <pointer-type-def type-id='2b4b9d30' size-in-bits='64' id='8d2c2c06'/>
    <pointer-type-def type-id='e05022f4' size-in-bits='64' id='80d6dc72'/>
    <pointer-type-def type-id='3937cf77' size-in-bits='64' id='56f97bdf'/>
    <pointer-type-def type-id='0cca4bde' size-in-bits='64' id='21762174'/>
    <pointer-type-def type-id='b58e20e1' size-in-bits='64' id='cd1759e9'/>
    <pointer-type-def type-id='f4dcded2' size-in-bits='64' id='5415ae60'/>
    <pointer-type-def type-id='d9170725' size-in-bits='64' id='b1412e85'/>
    <pointer-type-def type-id='bccb73f5' size-in-bits='64' id='95f64e45'/>
    <pointer-type-def type-id='8c1d3fec' size-in-bits='64' id='b89294da'/>
    <pointer-type-def type-id='4fa5e253' size-in-bits='64' id='e5ecaff3'/>
    <pointer-type-def type-id='60e33669' size-in-bits='64' id='d62a5f81'/>
    <pointer-type-def type-id='ed1133f7' size-in-bits='64' id='7a73427f'/>
    <pointer-type-def type-id='cae8a699' size-in-bits='64' id='b2e03a51'/>
    <pointer-type-def type-id='2dbf27f7' size-in-bits='64' id='606004df'/>
    <pointer-type-def type-id='c5c76c9c' size-in-bits='64' id='b7f9d8e6'/>
    <pointer-type-def type-id='7c5064e4' size-in-bits='64' id='8052541e'/>
    <class-decl name='rs_analyser' is-struct='yes' visibility='default' is-declaration-only='yes' id='2d4b0c6a'/>
    <class-decl name='rs_label_sets' is-struct='yes' visibility='default' is-declaration-only='yes' id='086c26e1'/>
    <class-decl name='rs_symbolizer' is-struct='yes' visibility='default' is-declaration-only='yes' id='2dbf27f7'/>
    <function-decl name='rs_profile_load' mangled-name='rs_profile_load' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_profile_load@@RINGSIDE_PROFILE_0.2'>
      <parameter type-id='80f4b756' name='path'/>
      <parameter type-id='9a71d622' name='options'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='8d2c2c06'/>
    </function-decl>
    <function-decl name='rs_profile_close' mangled-name='rs_profile_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_profile_close@@RINGSIDE_PROFILE_0.2'>
      <parameter type-id='8d2c2c06' name='profile'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='rs_profile_event' mangled-name='rs_profile_event' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_profile_event@@RINGSIDE_PROFILE_0.2'>
      <parameter type-id='7a6012c9' name='profile'/>
      <parameter type-id='b59d7dce' name='index'/>
      <return type-id='60fe4121'/>
    </function-decl>
    <function-decl name='rs_profile_finding' mangled-name='rs_profile_finding' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_profile_finding@@RINGSIDE_PROFILE_0.2'>
      <parameter type-id='7a6012c9' name='profile'/>
      <parameter type-id='b59d7dce' name='index'/>
      <return type-id='3b928a73'/>
    </function-decl>
    <class-decl name='rs_string_table' is-struct='yes' visibility='default' is-declaration-only='yes' id='54d0dc01'/>
    <class-decl name='rs_object' is-struct='yes' visibility='default' is-declaration-only='yes' id='74e848bc'/>
    <class-decl name='rs_header' is-struct='yes' visibility='default' is-declaration-only='yes' id='29644476'/>
    <class-decl name='rs_filter_options' is-struct='yes' visibility='default' is-declaration-only='yes' id='8d58f77c'/>
    <function-type size-in-bits='64' id='c5c76c9c'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='7c5064e4'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='fda39aa9'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='../src/api/profile_export.c' language='LANG_C11'>
    <class-decl name='rs_profile_export_options' size-in-bits='384' is-struct='yes' visibility='default' id='fa19d3a2'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='flags' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='format' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='event' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='title' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='labels' type-id='13956559' visibility='default'/>
      </data-member>
    </class-decl>
    <qualified-type-def type-id='fa19d3a2' const='yes' id='1fbfb0ad'/>
    <pointer-type-def type-id='1fbfb0ad' size-in-bits='64' id='81c2e485'/>
    <function-decl name='rs_profile_export' mangled-name='rs_profile_export' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_profile_export@@RINGSIDE_PROFILE_0.2'>
      <parameter type-id='8d2c2c06' name='profile'/>
      <parameter type-id='80f4b756' name='path'/>
      <parameter type-id='81c2e485' name='options'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_profile_export_fd' mangled-name='rs_profile_export_fd' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_profile_export_fd@@RINGSIDE_PROFILE_0.2'>
      <parameter type-id='8d2c2c06' name='profile'/>
      <parameter type-id='95e97e5e' name='fd'/>
      <parameter type-id='81c2e485' name='options'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../src/api/profile_lists.c' language='LANG_C11'>
    <class-decl name='rs_row_total' size-in-bits='448' is-struct='yes' visibility='default' id='26000a78'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='keys' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='self_samples' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='self_period' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='total_samples' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='total_period' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='self_share' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='total_share' type-id='a0eb0f08' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_stack_frame' size-in-bits='320' is-struct='yes' visibility='default' id='7a87723b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='caller' type-id='46ce78b8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='function' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='module' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='file' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='line' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='is_inlined' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='296'>
        <var-decl name='is_kernel' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='rs_stack_total' size-in-bits='384' is-struct='yes' visibility='default' id='b5b6d9e4'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='leaf' type-id='46ce78b8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='samples' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='period' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='comm' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='pid' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='tid' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='state' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <qualified-type-def type-id='26000a78' const='yes' id='7b13628d'/>
    <pointer-type-def type-id='7b13628d' size-in-bits='64' id='66844ce5'/>
    <qualified-type-def type-id='7a87723b' const='yes' id='5f33f742'/>
    <pointer-type-def type-id='5f33f742' size-in-bits='64' id='46ce78b8'/>
    <qualified-type-def type-id='b5b6d9e4' const='yes' id='9b8b2dc1'/>
    <pointer-type-def type-id='9b8b2dc1' size-in-bits='64' id='c71948f1'/>
    <function-decl name='rs_profile_list_rows' mangled-name='rs_profile_list_rows' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_profile_list_rows@@RINGSIDE_PROFILE_0.2'>
      <parameter type-id='8d2c2c06' name='profile'/>
      <parameter type-id='80f4b756' name='event'/>
      <parameter type-id='80f4b756' name='keys'/>
      <parameter type-id='f0981eeb' name='flags'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_profile_row' mangled-name='rs_profile_row' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_profile_row@@RINGSIDE_PROFILE_0.2'>
      <parameter type-id='7a6012c9' name='profile'/>
      <parameter type-id='b59d7dce' name='index'/>
      <return type-id='66844ce5'/>
    </function-decl>
    <function-decl name='rs_profile_list_stacks' mangled-name='rs_profile_list_stacks' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_profile_list_stacks@@RINGSIDE_PROFILE_0.2'>
      <parameter type-id='8d2c2c06' name='profile'/>
      <parameter type-id='80f4b756' name='event'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_profile_stack' mangled-name='rs_profile_stack' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_profile_stack@@RINGSIDE_PROFILE_0.2'>
      <parameter type-id='7a6012c9' name='profile'/>
      <parameter type-id='b59d7dce' name='index'/>
      <return type-id='c71948f1'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../src/api/profiler.c' language='LANG_C11'>
    <type-decl name='long int' size-in-bits='64' id='95e97e5f'/>
    <class-decl name='rs_profiler_options' size-in-bits='640' is-struct='yes' visibility='default' id='2609399f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='flags' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='command' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='cgroup' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='pid' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='events' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='frequency' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='period' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='warn' type-id='8102f025' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int64_t' type-id='95e97e5f' id='0c9942d2'/>
    <typedef-decl name='int64_t' type-id='0c9942d2' id='9da381c4'/>
    <qualified-type-def type-id='6a088ee6' const='yes' id='b2606af1'/>
    <pointer-type-def type-id='b2606af1' size-in-bits='64' id='a8c836c1'/>
    <qualified-type-def type-id='2609399f' const='yes' id='f1c51084'/>
    <pointer-type-def type-id='f1c51084' size-in-bits='64' id='473941ea'/>
    <pointer-type-def type-id='6a088ee6' size-in-bits='64' id='6963842c'/>
    <class-decl name='rs_profiler' is-struct='yes' visibility='default' is-declaration-only='yes' id='6a088ee6'/>
    <function-decl name='rs_profiler_start' mangled-name='rs_profiler_start' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_profiler_start@@RINGSIDE_PROFILE_0.2'>
      <parameter type-id='80f4b756' name='path'/>
      <parameter type-id='473941ea' name='options'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='6963842c'/>
    </function-decl>
    <function-decl name='rs_profiler_wait' mangled-name='rs_profiler_wait' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_profiler_wait@@RINGSIDE_PROFILE_0.2'>
      <parameter type-id='6963842c' name='profiler'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_profiler_command' mangled-name='rs_profiler_command' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_profiler_command@@RINGSIDE_PROFILE_0.2'>
      <parameter type-id='a8c836c1' name='profiler'/>
      <return type-id='587f89d2'/>
    </function-decl>
    <function-decl name='rs_profiler_stop' mangled-name='rs_profiler_stop' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_profiler_stop@@RINGSIDE_PROFILE_0.2'>
      <parameter type-id='6963842c' name='profiler'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='../src/api/recording.c' language='LANG_C11'>
    <enum-decl name='rs_stack_end' id='c7f8f54a'>
      <underlying-type type-id='9cac1fee'/>
    </enum-decl>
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
      <data-member access='public' layout-offset-in-bits='560'>
        <var-decl name='is_inferred' type-id='c894953d' visibility='default'/>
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
    <class-decl name='rs_recording' size-in-bits='11904' is-struct='yes' visibility='default' id='c584fc3a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='options' type-id='eee35f9b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='option_text' type-id='62a0d81e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='loaded' type-id='220953b6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='pipeline' type-id='8a8260c1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1216'>
        <var-decl name='info' type-id='212c962b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2304'>
        <var-decl name='events' type-id='e9c5a0a6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2368'>
        <var-decl name='batch' type-id='cfe48091' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2432'>
        <var-decl name='next_item' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2496'>
        <var-decl name='damaged_records' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2560'>
        <var-decl name='failure' type-id='64bcceef' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='6656'>
        <var-decl name='item' type-id='c712b1a7' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='7104'>
        <var-decl name='sample' type-id='d8ab9ecd' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='9984'>
        <var-decl name='decoded' type-id='16635556' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='11392'>
        <var-decl name='given' type-id='1b04d7c6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='11456'>
        <var-decl name='task' type-id='a57efab6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='11648'>
        <var-decl name='frames' type-id='e7f43f7e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='11840'>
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
    <class-decl name='__anonymous_struct__' size-in-bits='192' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f7e'>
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
    <typedef-decl name='__u16' type-id='f0981eed' id='d315442e'/>
    <typedef-decl name='__u32' type-id='f0981eeb' id='3f1a6b60'/>
    <typedef-decl name='__u64' type-id='f0981eee' id='d3130597'/>
    <typedef-decl name='__uint16_t' type-id='f0981eed' id='253c2d2a'/>
    <typedef-decl name='__uint8_t' type-id='002ac4a6' id='c51d6389'/>
    <typedef-decl name='uint16_t' type-id='253c2d2a' id='149c6638'/>
    <typedef-decl name='uint8_t' type-id='c51d6389' id='b96825af'/>
    <array-type-def dimensions='1' type-id='8f92235e' size-in-bits='160' id='736fb5aa'>
      <subrange length='5' type-id='f0981eec' id='53010e10'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='512' id='c5d13f42'>
      <subrange length='8' type-id='f0981eec' id='56e0c0b1'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='b96825af' size-in-bits='160' id='013f0a7a'>
      <subrange length='20' type-id='f0981eec' id='fdca39cf'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='b96825af' size-in-bits='64' id='13339fda'>
      <subrange length='8' type-id='f0981eec' id='56e0c0b1'/>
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
    <type-decl name='unsigned char' size-in-bits='8' id='002ac4a6'/>
    <type-decl name='unsigned long long int' size-in-bits='64' id='f0981eee'/>
    <type-decl name='unsigned short int' size-in-bits='16' id='f0981eed'/>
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
    <qualified-type-def type-id='1bf91d3e' const='yes' id='eedc5be1'/>
    <pointer-type-def type-id='eedc5be1' size-in-bits='64' id='cfe48091'/>
    <qualified-type-def type-id='32fe1bc9' const='yes' id='1fe73cc8'/>
    <pointer-type-def type-id='1fe73cc8' size-in-bits='64' id='1b04d7c6'/>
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
    <pointer-type-def type-id='332cde79' size-in-bits='64' id='8a8260c1'/>
    <pointer-type-def type-id='95056260' size-in-bits='64' id='e9c5a0a6'/>
    <pointer-type-def type-id='03ebe2a5' size-in-bits='64' id='9a6dd6e5'/>
    <pointer-type-def type-id='c584fc3a' size-in-bits='64' id='799198a8'/>
    <pointer-type-def type-id='b59d7dce' size-in-bits='64' id='78c01427'/>
    <class-decl name='rs_pipeline' is-struct='yes' visibility='default' is-declaration-only='yes' id='332cde79'/>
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
    <class-decl name='rs_pipeline_item' is-struct='yes' visibility='default' is-declaration-only='yes' id='32fe1bc9'/>
    <class-decl name='rs_pipeline_batch' is-struct='yes' visibility='default' is-declaration-only='yes' id='1bf91d3e'/>
    <class-decl name='rs_task' is-struct='yes' visibility='default' is-declaration-only='yes' id='a57efab6'/>
    <class-decl name='rs_loaded' is-struct='yes' visibility='default' is-declaration-only='yes' id='220953b6'/>
  </abi-instr>
  <abi-instr address-size='64' path='../src/api/recording_writer.c' language='LANG_C11'>
    <array-type-def dimensions='1' type-id='0f042891' size-in-bits='256' id='c69109d3'>
      <subrange length='2' type-id='f0981eec' id='52efc4ef'/>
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
    <class-decl name='rs_pipeline' is-struct='yes' visibility='default' is-declaration-only='yes' id='332cde7a'/>
    <function-decl name='rs_recording_resolve_stack' mangled-name='rs_recording_resolve_stack' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_recording_resolve_stack@@RINGSIDE_PROFILE_0.1'>
      <parameter type-id='799198a8' name='recording'/>
      <parameter type-id='f0981eeb' name='flags'/>
      <parameter type-id='651cd2d7' name='error'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='rs_recording_resolve_address' mangled-name='rs_recording_resolve_address' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_recording_resolve_address@@RINGSIDE_PROFILE_0.1'>
      <parameter type-id='799198a8' name='recording'/>
      <parameter type-id='9c313c2d' name='address'/>
      <parameter type-id='f0981eeb' name='flags'/>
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
  <abi-instr address-size='64' path='../src/flight/api.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='4064' id='040ffb78'>
      <subrange length='508' type-id='f0981eec' id='29bc7ef0'/>
    </array-type-def>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <class-decl name='rs_error' size-in-bits='4096' is-struct='yes' visibility='default' id='64bcceef'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='code' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='message' type-id='040ffb78' visibility='default'/>
      </data-member>
    </class-decl>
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
    <typedef-decl name='__uint32_t' type-id='f0981eeb' id='62f1140c'/>
    <typedef-decl name='__uint64_t' type-id='f0981eec' id='8910171f'/>
    <typedef-decl name='pid_t' type-id='3629bad8' id='587f89d2'/>
    <typedef-decl name='size_t' type-id='f0981eec' id='b59d7dce'/>
    <typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eeb'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eec'/>
    <pointer-type-def type-id='a84c031d' size-in-bits='64' id='26a90f95'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <qualified-type-def type-id='80f4b756' const='yes' id='b99c00c9'/>
    <pointer-type-def type-id='b99c00c9' size-in-bits='64' id='13956559'/>
    <qualified-type-def type-id='d2430dc0' const='yes' id='cb0fedf3'/>
    <pointer-type-def type-id='cb0fedf3' size-in-bits='64' id='83136c9b'/>
    <pointer-type-def type-id='64bcceef' size-in-bits='64' id='651cd2d7'/>
    <pointer-type-def type-id='317e7165' size-in-bits='64' id='7726c345'/>
    <pointer-type-def type-id='2aaa43d0' size-in-bits='64' id='39d0c2b6'/>
    <pointer-type-def type-id='fda39aa9' size-in-bits='64' id='8102f025'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <class-decl name='rs_flight' is-struct='yes' visibility='default' is-declaration-only='yes' id='317e7165'/>
    <type-decl name='void' id='48b5725f'/>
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
  <abi-instr address-size='64' path='../src/flight/recorder.c' language='LANG_C11'>
    <function-decl name='rs_flight_trigger' mangled-name='rs_flight_trigger' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='rs_flight_trigger@@RINGSIDE_PROFILE_0.1'>
      <parameter type-id='7726c345' name='flight'/>
      <parameter type-id='80f4b756' name='reason'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
</abi-corpus>
