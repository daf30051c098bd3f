name: changelog
description: Add a changelog entry for the commits since the last tag.

inputs:
  release:
    description: The entry's heading.
    default: Unreleased
  since:
    description: A tag or commit to start after, in place of the last tag.
    default: ""
  file:
    type: path
    description: The changelog. It is created if it doesn't exist.
    default: CHANGELOG.md

steps:
  - id: head
    git_log:
      max_count: 1
  - id: history
    git_log:
      base: '${{ inputs.since != "" ? inputs.since : steps.head.last_tag }}'
  - if: len(steps.history.commits) == 0
    print: There are no new commits.
  - id: entry
    if: len(steps.history.commits) > 0
    call:
      prompt: Add the entry "${{ inputs.release }}" to the changelog.
      system: |
        Write for the project's users: what was added, changed, fixed or removed, one line each, breaking changes first.
        Leave out what users can't notice, and claim nothing that the commits don't say.
        Put the entry above the others, in the file's own style, and leave earlier releases as they are.
        If the file has an entry with this heading already, bring that one up to date.
      edit: ${{ inputs.file }}
      context: |
        Today is ${{ started_at[:10] }}. The commits, newest first:

        ${{ join(map(steps.history.commits, trim("* " + .subject + "\n" + .body)), "\n\n") }}
  - if: steps.entry.ok and len(steps.entry.changed) == 0
    print: ${{ steps.entry.text }}
  - write:
