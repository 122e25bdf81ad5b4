subdir('drain')
subdir('rings')
