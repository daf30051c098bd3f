tests:
  - name: joins the summaries of the parts
    files: {notes.txt: "Apples are red.\n\nLimes are green.\n"}
    inputs: {file: notes.txt, chunk_size: 20}
    replies:
      - {prompt: Summarize part 1 of 2 of notes.txt., contains: Apples, text: Red.}
      - {prompt: Summarize part 2 of 2 of notes.txt., contains: Limes, text: Green.}
      - {prompt: Join these summaries of the parts of notes.txt into one., contains: Green., text: Fruit has colours.}
    expect: {printed: Fruit has colours., outputs: {summary: Fruit has colours.}}

  - name: needs one call for a small file
    files: {notes.txt: "Apples are red.\n"}
    inputs: {file: notes.txt}
    replies: [{prompt: Summarize part 1 of 1 of notes.txt., text: Red.}]
    expect: {printed: Red.}
