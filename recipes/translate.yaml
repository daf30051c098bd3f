name: translate
description: Translate a folder of documents into another folder.

inputs:
  from:
    type: path
    description: The folder of documents.
  to:
    type: path
    description: The folder for the translations. It may be inside the first.
  language:
    description: The language to translate into.
  glob:
    description: Which of the documents to translate.
    default: "**/*.{md,mdx,rst,txt,adoc,html}"
  exclude:
    type: list
    description: Folders or globs to leave out, such as translations into other languages.
    default: []

steps:
  - if: inputs.from == inputs.to
    fail: the translations would replace the documents; give --to another folder
  - id: folder
    file_info: ${{ inputs.from }}
  - if: steps.folder.type != "dir"
    fail: ${{ inputs.from }} isn't a folder; give --from the documents' folder, and --glob to pick among them
  - id: source
    read:
      - ${{ inputs.from }}/${{ inputs.glob }}
      - >-
        ${{ inputs.from == "." or inputs.to startsWith inputs.from + "/" ? "!./" + inputs.to : nil }}
      - '${{ map(inputs.exclude, "!" + #) }}'
  - each: ${{ steps.source.files }}
    parallel: 4
    on_error: continue
    call:
      prompt: Translate ${{ item.path }} into ${{ inputs.language }}.
      system: |
        Translate all of the prose, and only the prose: code, commands, addresses, markup and the keys of front matter stay as they are.
        If there is a translation already, keep its wording wherever it still matches the document.
      files: ${{ item }}
      edit: ${{ inputs.to }}/${{ trimPrefix(item.path, inputs.from + "/") }}
      format: whole
  - write:
