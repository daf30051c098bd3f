version: 1
name: tour
description: Uses every key of version 1 of the language.
x-patient: &patient {timeout: 1m, on_error: continue}
inputs:
  word: {description: A word., choices: [new, old], default: new}
  rounds: {type: int, default: 2}
  share: {type: number, default: 0.5}
  loud: {type: bool, default: no}
  tags: {type: list, default: [a]}
  out: {type: path, default: out.txt}
  file: {type: paths}
  check: {type: command, default: ""}
permissions: {read: ["*.txt"], write: ["*.txt"]}
steps:
  - id: source
    name: Read the files
    read: ${{ inputs.file }}
  - id: all
    <<: *patient
    each: ${{ steps.source.files }}
    parallel: 2
    until: len(steps.reply.changed) > 0
    max_rounds: ${{ inputs.rounds }}
    steps:
      - id: reply
        call:
          prompt: Round ${{ round_number }} of ${{ index }}
          edit: ${{ item }}
          context: ${{ previous?.reply.text }}
  - if: inputs.check != ""
    run: ${{ inputs.check }}
  - id: part
    use: {recipe: part.yaml, with: {text: "${{ inputs.word }}"}}
  - write_file: {path: "${{ inputs.out }}", content: "${{ steps.part.outputs.text }}"}
  - if: len(steps.all.failed) > 0 or started_at == ""
    fail: some failed
  - diff
  - confirm:
  - write:
  - record: {tags: "${{ inputs.tags }}"}
  - print: $${{ done }} ${{ inputs.share }} ${{ inputs.loud }}
outputs:
  paths: ${{ map(steps.all.items, .item.path) }}
