tests:
  - name: prints only the message
    git:
      commits: [{message: Add the greeting, files: {greet.txt: "Hi\n"}}]
      staged: {greet.txt: "Hello\n"}
    replies:
      - prompt: Write the commit message for this diff.
        contains: "+Hello"
        text: '{"subject": "Greet more formally", "body": "Customers asked for it."}'
    expect:
      printed: |
        Greet more formally

        Customers asked for it.

  - name: works before the first commit
    git: {staged: {greet.txt: "Hello\n"}}
    replies: [{prompt: Write the commit message for this diff., text: '{"subject": "Add a greeting", "body": ""}'}]
    expect: {printed: Add a greeting}

  - name: says so if nothing is staged
    git: {commits: [{message: Start}]}
    expect: {outcome: rejected, error: nothing is staged, printed: ""}

  - name: says so if it may not read what is staged
    git: {staged: {.env: "A=1\n"}}
    expect: {outcome: rejected, error: may not be read}
