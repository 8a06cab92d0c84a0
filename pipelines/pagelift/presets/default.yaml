# The default pipeline, and the reference for every setting. Your YAML need only hold what it changes.

ocr: auto            # auto: OCR where the text layer is missing or wrong; always; never
lang: null           # a language code, such as ru or ko, picks the recognition model for its script
dpi: 200             # the resolution at which PDF pages are rendered for OCR

device: auto         # auto, cpu, gpu, or a list such as gpu:0,1
backend: auto        # for stages that name none: auto, paddle, onnxruntime, openvino or tensorrt
precision: auto      # for stages that name none: fp32, fp16 (a GPU or OpenVINO) or bf16 (OpenVINO).
                     # auto is fp32, but lines are first read in int8 where the CPU is fast at that
shared_engines: auto # one process runs the models for all workers; auto is true on a GPU, false on the CPU
gpu_memory: null     # one ceiling for all models on each GPU, such as 4GB
cudnn_search: heuristic  # how ONNX Runtime picks CUDA convolutions: heuristic, exhaustive or default

models_dir: null     # take models from this folder alone, and download nothing
cache_dir: null      # downloads and built engines; null is ~/.cache/pagelift
offline: false       # download nothing

# Every stage also takes these keys:
#   model: auto          a PaddleX model's name, or a folder with an exported model
#   backend: auto        auto follows the `backend` above
#   precision: auto      auto follows the `precision` above; rec also takes int8, on the CPU
#   shape: auto          {min: [n, c, h, w], opt: [...], max: [...]}; auto is the model's fixed size
#   gpu_backend: null    on a GPU, this takes the place of the stage's backend
#   gpu_precision: null  and this, of its precision
#   delete_passes: []    Paddle Inference passes to leave out
stages:
  layout:
    enabled: true
    always: false        # true runs Paddle's model on pages with a text layer too
    threshold: auto      # Paddle's regions with a lower score are left out; auto is 0.3 for PP-DocLayoutV3 and V4, else 0.5
  orientation:
    enabled: true
  unwarp:
    enabled: false
    shape: {min: [1, 3, 128, 128], opt: [1, 3, 1600, 1216], max: [1, 3, 2560, 2560]}
  det:
    enabled: true
    shape: {min: [1, 3, 32, 32], opt: [1, 3, 1024, 768], max: [1, 3, 1280, 1280]}
    threshold: auto      # for a pixel to count as text; auto is the model's own value, here and below
    box_threshold: auto  # for a line to be kept
    unclip_ratio: auto   # how far a line's box is grown
    text_height: 6       # pages are scaled so that small letters are this many pixels high
  rec:
    enabled: true
    shape: {min: [1, 3, 32, 32], opt: [8, 3, 48, 640], max: [32, 3, 48, 3200]}
    threshold: 0.3       # lines read with a lower score are taken for specks
    narrow: true         # read plain lines smaller and faster, and doubtful ones again in full
    batch_pixels: 1000000  # on a GPU or with shared engines, the most pixels in one batch
  table:
    enabled: true
    always: false        # true runs Paddle's model on ruled and born-digital tables too
  seal:
    enabled: false
    shape: {min: [1, 3, 32, 32], opt: [1, 3, 736, 736], max: [1, 3, 736, 736]}
    threshold: auto
    box_threshold: auto
    unclip_ratio: auto
  formula:
    enabled: false
  vlm:                   # a second reading by a vision-language model; it takes only the keys shown here
    url: null            # an OpenAI-compatible server, such as http://127.0.0.1:8080/v1
    model: auto          # auto is the one that the server lists
    dialect: auto        # auto, paddleocr-vl, mineru, glm-ocr, granite-docling or general
    read: doubtful       # doubtful, or all: every block that came from OCR
    requests: 8          # at once, from each machine
    timeout: 300         # seconds for one reply
    retries: 2

output:
  keep_headers: false  # keep running headers, footers and page numbers in the text formats
  join_pages: true     # join paragraphs, lists, code and tables across pages
  page_marks: false    # a comment where each page begins, in a document's Markdown
  comments: false      # reviewers' comments in the text formats
  chunk_size: 2000     # the most characters in a chunk

limits:
  pixels: 300000000    # in one image
  pages: 50000         # in one file
  file_size: 4GB
  unpacked_size: 1GB   # of an Office file or an EPUB, which are archives
  cells: 2000000       # in one sheet, or one table of such a file
  yaml_size: 1MB       # raise it with --set, since it is needed before the file is read
  worker_memory: 3GB   # a worker that has grown past this is replaced after its page
  conversion_time: 300  # seconds for LibreOffice to convert one file
