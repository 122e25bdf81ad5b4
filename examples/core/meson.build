foreach name : ['count_group', 'count_self', 'drain_batch', 'keep_newest', 'sample_process']
  examples += {name: {'sources': files(name + '.c'), 'dependencies': core_dep}}
endforeach
