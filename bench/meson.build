subdir('drain')
