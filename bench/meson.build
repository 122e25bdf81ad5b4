subdir('drain')
if get_option('profile')
  subdir('rings')
endif
