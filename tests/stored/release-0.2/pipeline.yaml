ocr: auto
lang: null
dpi: 200
device: auto
backend: auto
precision: fp32
shared_engines: auto
gpu_memory: null
cudnn_search: heuristic
models_dir: null
cache_dir: null
offline: false
stages:
  layout:
    enabled: true
    model: auto
    backend: auto
    precision: auto
    shape: auto
    delete_passes: []
    always: false
    threshold: 0.5
  orientation:
    enabled: true
    model: auto
    backend: auto
    precision: auto
    shape: auto
    delete_passes: []
  unwarp:
    enabled: false
    model: auto
    backend: auto
    precision: auto
    shape:
      min: [1, 3, 128, 128]
      opt: [1, 3, 1600, 1216]
      max: [1, 3, 2560, 2560]
    delete_passes: []
  det:
    enabled: true
    model: auto
    backend: auto
    precision: auto
    shape:
      min: [1, 3, 32, 32]
      opt: [1, 3, 1024, 768]
      max: [1, 3, 1280, 1280]
    delete_passes: []
    threshold: auto
    box_threshold: auto
    unclip_ratio: auto
    text_height: 6.0
  rec:
    enabled: true
    model: auto
    backend: auto
    precision: auto
    shape:
      min: [1, 3, 32, 32]
      opt: [8, 3, 48, 640]
      max: [32, 3, 48, 3200]
    delete_passes: []
    threshold: 0.3
    narrow: true
    batch_pixels: 1000000
  table:
    enabled: true
    model: auto
    backend: auto
    precision: auto
    shape: auto
    delete_passes: []
    always: false
  seal:
    enabled: false
    model: auto
    backend: auto
    precision: auto
    shape:
      min: [1, 3, 32, 32]
      opt: [1, 3, 736, 736]
      max: [1, 3, 736, 736]
    delete_passes: []
    threshold: auto
    box_threshold: auto
    unclip_ratio: auto
  formula:
    enabled: false
    model: auto
    backend: auto
    precision: auto
    shape: auto
    delete_passes: []
output:
  keep_headers: false
  join_pages: true
  chunk_size: 2000
limits:
  pixels: 300000000
  pages: 50000
  file_size: 4294967296
  yaml_size: 1048576
  worker_memory: 3221225472
