tests:
  - name: writes an entry for the commits since the last tag
    git:
      commits:
        - {message: Start, tag: v1.0}
        - {message: Add dark mode}
    inputs: {release: v1.1}
    replies:
      - prompt: Add the entry "v1.1" to the changelog.
        contains: "* Add dark mode"
        text: "<write_file path=\"CHANGELOG.md\">\n## v1.1\n\n- Dark mode.\n</write_file>"
    expect:
      outcome: applied
      files: {CHANGELOG.md: "## v1.1\n\n- Dark mode.\n"}

  - name: takes all commits if there is no tag
    git: {commits: [{message: Start}]}
    replies:
      - prompt: Add the entry "Unreleased" to the changelog.
        contains: "* Start"
        text: "<write_file path=\"CHANGELOG.md\">\n## Unreleased\n</write_file>"
    expect: {files: {CHANGELOG.md: "## Unreleased\n"}}

  - name: makes no call if there are no new commits
    git: {commits: [{message: Start, tag: v1.0}]}
    expect: {outcome: no_change, printed: There are no new commits., absent: [CHANGELOG.md]}

  - name: prints a reply that changes nothing
    git: {commits: [{message: Start, files: {CHANGELOG.md: "# Changes\n"}}]}
    replies: [{prompt: Add the entry "Unreleased" to the changelog., text: Users would notice none of this.}]
    expect: {outcome: no_change, printed: Users would notice none of this.}
