schema: 1
quirks: []
