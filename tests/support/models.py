"""Small real models, made on the spot."""

import sentencepiece


def save_keyword_model(folder, labels=("POSITIVE", "NEGATIVE", "NEUTRAL"), **settings):
    """A BERT with no layers, set by hand to read only the first word: good, bad, or anything else as neutral.

    With several labels at once, good gets the first two, bad the second, and any other word only the third.
    """
    import torch
    import transformers

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "good", "bad"]
    tokenizer = transformers.BertTokenizer(vocab={word: index for index, word in enumerate(words)})
    tokenizer.backend_tokenizer.post_processor = None
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer.backend_tokenizer, pad_token="[PAD]")
    sizes = {"hidden_size": 3, "num_hidden_layers": 0, "num_attention_heads": 1, "max_position_embeddings": 8}
    config = transformers.BertConfig(vocab_size=7, id2label=dict(enumerate(labels)), **sizes, **settings)
    model = transformers.BertForSequenceClassification(config)
    with torch.no_grad():
        model.bert.embeddings.word_embeddings.weight[:] = 10 * torch.eye(3)[[2, 2, 2, 2, 2, 0, 1]]
        model.bert.pooler.dense.weight[:] = torch.eye(3)
        model.classifier.weight[:] = torch.eye(3)[: len(labels)]
        if settings.get("problem_type") == "multi_label_classification":
            model.classifier.weight[:] = torch.tensor([[1, 0, 0], [0, 0, -1], [0, 0, 1]])
    for part in (tokenizer, model):
        part.save_pretrained(folder)
    return str(folder)


def save_piece_model(lines, prefix):
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines), model_prefix=prefix, vocab_size=40, hard_vocab_limit=False, minloglevel=2
    )
    return sentencepiece.SentencePieceProcessor(model_file=f"{prefix}.model")
