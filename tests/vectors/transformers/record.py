"""Records the files in this folder from the reference implementations.

    pip install torch transformers safetensors
    python tests/vectors/transformers/record.py [ENCODER_FOLDER CHAT_FOLDER]
"""
import json
import sys
from pathlib import Path

import torch
import transformers
from safetensors.torch import save_file

here = Path(__file__).parent
encoder, decoder = sys.argv[1:] or ["sentence-transformers/all-MiniLM-L6-v2", "HuggingFaceTB/SmolLM2-135M-Instruct"]
torch.set_grad_enabled(False)

floats = [[0.0, -0.0, 1.5], [-2.25, float("inf"), 2.0**-20]]
tensors = {name: torch.tensor(floats, dtype=getattr(torch, name)) for name in ["float32", "float64"]}
for name in "int8 int16 int32 int64 uint8 uint16 uint32 uint64".split():
    limits = torch.iinfo(getattr(torch, name))
    tensors[name] = torch.tensor([limits.min, 1, limits.max], dtype=getattr(torch, name))
tensors["bool"] = torch.tensor([True, False, True])
tensors["complex64"] = torch.tensor([1 + 2j, -3.5j], dtype=torch.complex64)
tensors |= {"scalar": torch.tensor(7.0), "empty": torch.zeros(2, 0), 'größe/"1"': torch.ones(1), "10": torch.ones(1), "9": torch.ones(1)}
save_file(tensors, here / "dtypes.safetensors")

narrow = {name: torch.tensor(floats).to(getattr(torch, name)) for name in ["float16", "bfloat16", "float8_e5m2"]}
save_file(narrow, here / "narrow.safetensors", metadata={"format": "pt"})

TEXTS = ["A cat sleeps on the warm windowsill.", "Größe, naïve café: 東京 🙂", "The tide rises and the tide falls. " * 40]
tokenizer, model = transformers.AutoTokenizer.from_pretrained(encoder), transformers.AutoModel.from_pretrained(encoder)
embeddings = []
for text in TEXTS:
    states = model(**tokenizer(text, truncation=True, max_length=256, return_tensors="pt")).last_hidden_state[0]
    values = torch.nn.functional.normalize(states.mean(0), dim=0)
    embeddings.append({"text": text, "values": [round(value, 7) for value in values.tolist()]})

tokenizer = transformers.AutoTokenizer.from_pretrained(decoder)
model = transformers.AutoModelForCausalLM.from_pretrained(decoder, dtype=torch.float32)

# Logits of some tokens across the vocabulary, after a few of the story's tokens.
ids = tokenizer((here / "story.txt").read_text(encoding="utf-8"), return_tensors="pt").input_ids
output = model(ids, labels=ids)
step, last = 1021, ids.shape[1] - 1
rows = {at: [round(value, 5) for value in output.logits[0, at, ::step].tolist()] for at in [0, 7, 130, last - 1, last]}
story = {"tokens": last + 1, "perplexity": output.loss.exp().item(), "step": step, "logits": rows}

chat = []
for question in ["What is the capital of Norway?", "Which country did I ask about?", "Write 'thank you' in Chinese characters."]:
    chat.append({"role": "user", "content": question})
    inputs = tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_dict=True, return_tensors="pt")
    tokens = model.generate(**inputs, max_new_tokens=20, do_sample=False)[0, inputs.input_ids.shape[1] :]
    chat.append({"role": "assistant", "content": tokenizer.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False)})

recorded = {"torch": torch.__version__, "transformers": transformers.__version__, "embeddings": embeddings, "story": story, "chat": chat}
(here / "models.json").write_text(json.dumps(recorded, ensure_ascii=False) + "\n", encoding="utf-8")
