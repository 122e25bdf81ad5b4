unit_tests += {'pipeline': {'sources': files('test_pipeline.c', '../profile/story.c'), 'threaded': true}}
unit_tests += {'runtime_chain': {'sources': files('test_runtime_chain.c')}}
