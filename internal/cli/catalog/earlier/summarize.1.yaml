name: summarize
description: Summarize a file that may be too large for one call.

inputs:
  file:
    type: path
    description: The file.
  focus:
    description: What the reader wants to know.
    default: The main points, with the names and figures that matter.
  chunk_size:
    type: int
    description: How many characters go into one call.
    default: 24000

permissions:
  write: []

steps:
  - id: source
    read_chunks:
      path: ${{ inputs.file }}
      chunk_size: ${{ inputs.chunk_size }}
  - if: len(steps.source.chunks) == 0
    fail: ${{ inputs.file }} is empty
  - id: parts
    each: ${{ steps.source.chunks }}
    parallel: 4
    call:
      prompt: Summarize part ${{ index + 1 }} of ${{ len(steps.source.chunks) }} of ${{ inputs.file }}.
      system: "Use at most 200 words, and only what the text says. The reader wants: ${{ inputs.focus }}"
      context: ${{ item }}
  - id: whole
    if: len(steps.parts.items) > 1
    call:
      prompt: Join these summaries of the parts of ${{ inputs.file }} into one.
      system: "Use at most 400 words, and only what the summaries say. The reader wants: ${{ inputs.focus }}"
      context: ${{ map(steps.parts.items, .text) }}
  - print: &summary "${{ steps.whole.ok ? steps.whole.text : steps.parts.items[0].text }}"

outputs:
  summary: *summary
