"""Words, sentences and Markdown structure. Import the module that you need: hooks load `words`."""
