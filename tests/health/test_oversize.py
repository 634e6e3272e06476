from memcurator.model.changes import Add
from memcurator.model.topics import MAX_TOPIC_LENGTH


def fill(shop, topic, **sizes):
    texts = [f"{word} n{word}{number}" for word, size in sizes.items() for number in range(size)]
    shop.apply(*(Add(text, "pitfall", topic) for text in texts))


def sizes(shop):
    return {topic: len(entries) for topic, entries in shop.curator.store.read().topics.items()}


def test_a_hundred_lines_are_not_too_many(shop):
    fill(shop, "infra", docker=100)
    assert shop.findings("oversize") == []


def test_a_split_follows_shared_words_and_avoids_taken_names(shop):
    fill(shop, "infra", docker=45, redis=40, nginx=35)
    fill(shop, "infra-redis", cache=1)
    assert "pitfalls/infra has 120 lines" in shop.mend("oversize").reason
    assert sizes(shop) == {
        "pitfalls/infra": 35,
        "pitfalls/infra-docker": 45,
        "pitfalls/infra-redis": 1,
        "pitfalls/infra-redis-2": 40,
    }


def test_entries_with_nothing_to_tell_them_apart_move_in_parts(shop):
    fill(shop, "general", docker=150)
    shop.mend("oversize")
    assert sizes(shop) == {
        "pitfalls/general": 70,
        "pitfalls/general-2": 70,
        "pitfalls/general-3": 10,
    }


def test_the_longest_topic_name_can_still_be_split(shop):
    fill(shop, "pitfalls/".ljust(MAX_TOPIC_LENGTH, "a"), docker=60, redis=60, nginx=60)
    shop.mend("oversize")
