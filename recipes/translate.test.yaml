tests:
  - name: mirrors the documents, and leaves earlier translations out of them
    files:
      docs/index.md: "Hello\n"
      docs/guide/start.md: "Start\n"
      docs/logo.svg: "<svg/>\n"
      docs/de/index.md: "Tag\n"
    inputs: {from: docs, to: docs/de, language: German}
    replies:
      - {prompt: Translate docs/index.md into German., text: Hallo}
      - {prompt: Translate docs/guide/start.md into German., text: "Anfang\n"}
    expect:
      files: {docs/de/index.md: "Hallo\n", docs/de/guide/start.md: "Anfang\n", docs/index.md: "Hello\n"}
      absent: [docs/de/de, docs/de/logo.svg]
      sent: [docs/index.md, docs/guide/start.md, docs/de/index.md]

  - name: takes the whole workspace
    files: {README.md: "Hello\n", guide/de/names.md: "Names\n"}
    inputs: {from: ., to: de, language: German}
    replies:
      - {prompt: Translate README.md into German., text: "Hallo\n"}
      - {prompt: Translate guide/de/names.md into German., text: "Namen\n"}
    expect: {files: {de/README.md: "Hallo\n", de/guide/de/names.md: "Namen\n"}}

  - name: never replaces the documents
    files: {docs/index.md: "Hello\n"}
    inputs: {from: docs, to: docs/, language: German}
    expect: {outcome: rejected, sent: []}

  - name: writes into a folder above the documents
    files: {docs/en/a.md: "Hello\n"}
    inputs: {from: docs/en, to: docs, language: German}
    replies: [{prompt: Translate docs/en/a.md into German., text: "Hallo\n"}]
    expect: {files: {docs/a.md: "Hallo\n"}}

  - name: says so if it is given a file
    files: {a.md: "Hello\n"}
    inputs: {from: a.md, to: de, language: German}
    expect: {outcome: rejected, error: a.md isn't a folder}

  - name: leaves out other translations
    files: {docs/a.md: "Hello\n", docs/de/a.md: "Hallo\n"}
    inputs: {from: docs, to: docs/fr, language: French, exclude: docs/de}
    replies: [{prompt: Translate docs/a.md into French., text: "Bonjour\n"}]
    expect: {files: {docs/fr/a.md: "Bonjour\n"}, sent: [docs/a.md]}
