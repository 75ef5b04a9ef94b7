"""Records the files in this folder from the reference implementations.

    pip install torch transformers safetensors
    python tests/vectors/transformers/record.py [ENCODER_FOLDER GPT2_FOLDER]
"""
import json
import sys
from pathlib import Path

import torch
import transformers
from safetensors.torch import save_file

here = Path(__file__).parent
encoder, gpt2 = sys.argv[1:] or ["sentence-transformers/all-MiniLM-L6-v2", "distilbert/distilgpt2"]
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

# The first is long enough that the example's cache has to grow.
STORY = (
    "The lighthouse keeper climbed the stairs every evening at dusk, trimmed the wick, polished the brass and wrote the weather "
    "in his book. One night in November, when the wind had turned to the north, he saw a small boat near the rocks, and"
)
PROMPTS = {STORY: 30, "Tokyo (東京) is": 12, "Hello": 8}
tokenizer, model = transformers.AutoTokenizer.from_pretrained(gpt2), transformers.AutoModelForCausalLM.from_pretrained(gpt2)
continuations = []
for prompt, count in PROMPTS.items():
    inputs = tokenizer(prompt, return_tensors="pt")
    tokens = model.generate(**inputs, max_new_tokens=count, do_sample=False)[0, inputs.input_ids.shape[1] :].tolist()
    text = tokenizer.decode(tokens, clean_up_tokenization_spaces=False)
    continuations.append({"prompt": prompt, "tokens": tokens, "text": text})

recorded = {"torch": torch.__version__, "transformers": transformers.__version__, "embeddings": embeddings, "continuations": continuations}
(here / "models.json").write_text(json.dumps(recorded, ensure_ascii=False) + "\n", encoding="utf-8")
