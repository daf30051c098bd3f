name: review
description: Review this branch's changes. Exits with 6 if a finding is serious.

inputs:
  base:
    description: The branch that this one will be merged into.
    default: main
  focus:
    description: Anything to look at more closely.
    default: ""

permissions:
  write: []

steps:
  - id: change
    git_diff: ${{ inputs.base }}
  - id: review
    if: steps.change.text != ""
    call:
      prompt: Review this change.
      system: |
        You review a diff for faults that the change itself brings in.
        A finding is serious if it gives wrong results, loses data or opens a security hole; otherwise it is minor.
        Leave out matters of taste, and anything you can't point to in the diff. Finding nothing is a good answer.
        Give each line as numbered in the new file, and say in one or two sentences what goes wrong and how to mend it.
      context:
        - ${{ steps.change.text }}
        - ${{ inputs.focus }}
      schema:
        type: object
        required: [findings]
        additionalProperties: false
        properties:
          findings:
            type: array
            items:
              type: object
              required: [file, line, severity, message]
              additionalProperties: false
              properties:
                file: {type: string}
                line: {type: integer}
                severity: {type: string, enum: [serious, minor]}
                message: {type: string}
  - if: steps.change.withheld > 0
    print: "Not reviewed, since they may not be read: ${{ steps.change.withheld }} of the changed files."
  - if: steps.review.skipped and steps.change.withheld == 0
    print: Nothing has changed since ${{ inputs.base }}.
  - if: steps.review.ok
    steps:
      - each: ${{ steps.review.json.findings }}
        print: "${{ item.file }}:${{ item.line }}: ${{ item.severity }}: ${{ item.message }}"
      - if: len(steps.review.json.findings) == 0
        print: No findings.
      - if: any(steps.review.json.findings, .severity == "serious")
        fail: the review has serious findings

outputs:
  findings: ${{ steps.review.json?.findings ?? [] }}
  withheld: ${{ steps.change.withheld }}
