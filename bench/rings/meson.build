executable('rings', 'rings.c', dependencies: profile_internal)
