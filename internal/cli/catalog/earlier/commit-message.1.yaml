name: commit-message
description: Print a commit message for the changes in git's index, and nothing else.

inputs:
  why:
    description: The reason for the change, if the diff doesn't show it.
    default: ""

permissions:
  write: []

steps:
  - id: change
    git_diff:
      cached: true
  - if: steps.change.text == "" and steps.change.withheld > 0
    fail: the staged files may not be read; write this message yourself
  - if: steps.change.text == ""
    fail: nothing is staged; run git add first
  - id: history
    git_log:
      max_count: 10
  - id: draft
    call:
      prompt: Write the commit message for this diff.
      system: |
        The subject says what the change does, in at most 72 characters, in the style of the recent subjects.
        The body says why, in lines of at most 72 characters. Leave it empty if the subject says it all.
        Claim nothing that the diff doesn't show.
      model: fast
      context:
        - ${{ steps.change.text }}
        - ${{ inputs.why }}
        - "Recent subjects:\n${{ join(map(steps.history.commits, .subject), '\\n') }}"
      schema:
        type: object
        required: [subject, body]
        additionalProperties: false
        properties:
          subject: {type: string}
          body: {type: string}
  - print: ${{ trim(steps.draft.json.subject + "\n\n" + steps.draft.json.body) }}

outputs:
  subject: ${{ steps.draft.json?.subject }}
  body: ${{ steps.draft.json?.body }}
