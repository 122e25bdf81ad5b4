if get_option('profile')
  install_data('ringside-flight.service', install_dir: 'lib/systemd/system')
endif
