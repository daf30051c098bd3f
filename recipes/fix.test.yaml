tests:
  - name: makes no call if the check passes
    files: {answer.txt: "42\n"}
    inputs: {check: grep 42 answer.txt}
    expect: {outcome: no_change, sent: [], printed: The check passes already.}

  - name: shows the model each failure until the check passes
    files: {answer.txt: "40\n"}
    inputs:
      intent: Get it right
      file: [answer.txt]
      check: &check grep -q 42 answer.txt || { echo "wrong answer $(cat answer.txt)"; exit 1; }
    replies:
      - prompt: Get it right
        contains: wrong answer 40
        text: "<write_file path=\"answer.txt\">\n41\n</write_file>"
      - prompt: Get it right
        contains: wrong answer 41
        text: "<write_file path=\"answer.txt\">\n42\n</write_file>"
    expect: {outcome: applied, files: {answer.txt: "42\n"}}

  - name: writes nothing if the check never passes
    files: {answer.txt: "40\n"}
    inputs: {intent: Get it right, file: [answer.txt], check: *check, rounds: 2}
    replies:
      - prompt: Get it right
        text: "<write_file path=\"answer.txt\">\n41\n</write_file>"
    expect: {outcome: failed, error: wrong answer 41, files: {answer.txt: "40\n"}}

  - name: makes no call if the check's program is missing
    inputs: {check: pytset -q}
    expect: {outcome: failed, error: "pytset: ", sent: []}

  - name: nor if its path is mistyped
    inputs: {check: ./tset.sh}
    expect: &unstarted {outcome: failed, error: can't start, sent: []}

  - name: nor if it can't be executed
    files: {test.sh: "true\n"}
    inputs: {check: ./test.sh}
    expect: *unstarted

  - name: nor if a quote is left open
    inputs: {check: grep "42 answer.txt}
    expect: *unstarted

  - name: nor if it is empty
    inputs: {check: " "}
    expect: {error: --check is empty}

  - name: shows the model both ends of a long output
    files: {answer.txt: "40\n"}
    inputs:
      intent: Get it right
      file: [answer.txt]
      check: grep -q 42 answer.txt || { seq 100000; exit 1; }
    replies:
      - prompt: Get it right
        contains: "bytes left out]"
        text: "<write_file path=\"answer.txt\">\n42\n</write_file>"
    expect: {files: {answer.txt: "42\n"}}
