project('both', 'cpp', 'cuda')
executable('kernel', 'kernel.cu', cuda_args: '-arch=sm_80', dependencies: dependency('cuda', modules: ['cudart', 'cuda']))
executable('host', 'host.cpp', dependencies: dependency('cuda'))
