# Paddle's models on every page: layout, detection, recognition and table structure.
ocr: always
stages:
  layout: {always: true}
  table: {always: true}
