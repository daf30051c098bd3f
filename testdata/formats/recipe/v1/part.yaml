inputs: {text: }
steps: [diff]
outputs: {text: "${{ upper(inputs.text) }}"}
