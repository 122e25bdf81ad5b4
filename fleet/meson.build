# The script finds its SQL beside itself.
fleet_dir = get_option('datadir') / 'ringside/fleet'
install_data('ringside-fleet', install_dir: fleet_dir, install_mode: 'rwxr-xr-x')
install_subdir('engines', install_dir: fleet_dir)
install_subdir('queries', install_dir: fleet_dir)
install_symlink('ringside-fleet', install_dir: get_option('bindir'), pointing_to: '..' / fleet_dir / 'ringside-fleet')
