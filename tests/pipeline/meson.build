unit_tests += {'pipeline': {'sources': files('test_pipeline.c', '../profile/story.c'), 'threaded': true}}
