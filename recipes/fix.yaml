name: fix
description: Edit files until a check passes, showing the model each failure.

inputs:
  check:
    type: command
    description: The command that must pass, such as "go test ./...".
  file:
    type: paths
    description: The files to show and change. With none, the model looks for them itself.
    default: []
  intent:
    description: What the model should do about the failure.
    default: Make the check pass by fixing the cause. Don't weaken or remove tests.
  rounds:
    type: int
    description: How many tries the model gets.
    default: 5

steps:
  - id: before
    run: ${{ inputs.check }}
    on_error: continue
  # No edit can supply a missing program, so don't pay for tries.
  - if: >-
      steps.before.exit_code == 127 and steps.before.stderr matches `(?m)^(/\S*/)?sh: (line )?(\d+: )?[^/ ]+: (command )?not found`
    fail: "the check can't start (${{ trim(steps.before.stderr) }}); correct --check, or install the program"
  - if: steps.before.ok
    print: The check passes already.
  - if: not steps.before.ok
    until: steps.check.ok
    max_rounds: ${{ inputs.rounds }}
    steps:
      - call:
          prompt: ${{ inputs.intent }}
          edit: ${{ inputs.file }}
          context: |
            The check `${{ inputs.check }}` fails with this output:

            ${{ previous?.check.output ?? steps.before.output }}
          tools: >-
            ${{ len(inputs.file) > 0 ? [] :
            ["list_dir", "search_files", "read_file", "file_info", "edit_file", "write_file", "move_file", "delete_file"] }}
      - id: check
        run: ${{ inputs.check }}
        on_error: continue
  - write:
