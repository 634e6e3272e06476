from memcurator.model.changes import Add


def add(curator, text, topic="", **fields):
    return curator.store.apply([Add(text, "pitfall", topic, **fields)], "cli").ids[0]


def texts(curator):
    return sorted(entry.text for entry in curator.store.read().live)
