from memcurator.model.changes import Add


def add(workspace, text, topic="", **fields):
    return workspace.apply([Add(text, "pitfall", topic, **fields)], "cli").ids[0]


def texts(workspace):
    return sorted(entry.text for entry in workspace.memory().live)
