# tests/tool/test_names_layouts.py runs this.
executable('symbolize', 'symbolize.c', dependencies: profile_internal)
