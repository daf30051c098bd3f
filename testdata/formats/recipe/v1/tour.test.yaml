version: 1
tests:
  - name: version 1 runs as it did
    git: {commits: [{message: Start, branch: work, tag: v1, files: {kept.md: kept}}], staged: {staged.md: staged}}
    files: {a.txt: "old\n"}
    inputs: {file: [a.txt]}
    replies:
      - {prompt: Round 1 of 0, text: Let me think.}
      - {prompt: Round 2 of 0, contains: Let me think., text: "<write_file path=\"a.txt\">\nnew\n</write_file>"}
    expect:
      outcome: applied
      files: {a.txt: "new\n", out.txt: NEW, kept.md: kept}
      absent: [b.txt]
      sent: [a.txt]
      printed: ${{ done }} 0.5 false
      outputs: {paths: [a.txt]}
      failed: []
