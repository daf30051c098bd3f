name: migrate
description: Apply one intent to many files, check each, and review those that pass.

inputs:
  intent:
    description: What to change in each file.
  file:
    type: paths
    description: The files, folders or globs to work through.
  check:
    type: command
    description: A command that each changed file must pass. The file's path is in $FILE.
    default: ""
  rounds:
    type: int
    description: How many tries the model gets for each file.
    default: 3

steps:
  - if: trim(inputs.intent) == "" or inputs.rounds < 1
    fail: give --intent some text, and --rounds 1 or more
  # Only to see that the check starts: it may well fail on a file that hasn't changed yet.
  - id: before
    if: inputs.check != ""
    timeout: 2s
    on_error: continue
    run:
      command: ${{ inputs.check }}
      env:
        FILE: ${{ inputs.file[0] }}
  # No edit can supply a missing program, so don't pay for tries.
  - if: >-
      steps.before.exit_code == 127 and steps.before.stderr matches `(?m)^(/\S*/)?sh: (line )?(\d+: )?[^/ ]+: (command )?not found`
    fail: "the check can't start (${{ trim(steps.before.stderr) }}); correct --check, or install the program"
  - id: files
    each: ${{ inputs.file }}
    parallel: 8
    on_error: continue
    until: steps.check.ok or steps.check.skipped
    max_rounds: ${{ inputs.rounds }}
    steps:
      - call:
          prompt: ${{ inputs.intent }}
          edit: ${{ item }}
          context: >-
            ${{ previous == nil ? nil :
              "The file holds your last try, and the check `" + inputs.check + "` fails on it:\n\n" + previous.check.output }}
      - id: check
        if: inputs.check != ""
        on_error: continue
        run:
          command: ${{ inputs.check }}
          env:
            FILE: ${{ item }}
  - write:

outputs:
  failed: ${{ map(steps.files.failed, .item) }}
