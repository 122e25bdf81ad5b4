subdir('common')
subdir('text')
subdir('export')
subdir('compare')
