if get_option('profile')
  install_data('ringside-flight.service', install_dir: 'lib/systemd/system')
endif

foreach name : ['ringside-config.cmake', 'ringside-config-version.cmake']
  configure_file(input: name + '.in', output: name, install_dir: get_option('libdir') / 'cmake/ringside',
    configuration: {
      'VERSION': meson.project_version(),
      'LIBDIR': get_option('prefix') / get_option('libdir'),
      'INCLUDEDIR': get_option('prefix') / get_option('includedir'),
    })
endforeach
