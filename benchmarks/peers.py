"""Other ways to run the same encoders, in a Python that has them. Each prints its result as JSON.

peers.py onnx ENCODER FILE.jsonl            ONNX Runtime: a pass for each pair, and for each text
peers.py training ENCODER RANK BATCHES.json PyTorch, on the batches that absakit had
"""

import json
import os
import sys
from contextlib import redirect_stdout
from pathlib import Path
from time import perf_counter

import torch
from transformers import AutoModel, AutoModelForTokenClassification, AutoTokenizer


def quantised(name):
    """With the transformer optimiser and dynamic int8. A head would add next to no time."""
    from onnx import TensorProto
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model

    class Plain(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.model = AutoModel.from_pretrained(name)

        def forward(self, input_ids, attention_mask):
            """Attention is spelt out in the form that the optimiser fuses. The library's is not."""
            hidden = (1.0 - attention_mask.unsqueeze(1).unsqueeze(2).float()) * -10000.0
            x = self.model.embeddings(input_ids)
            for layer in self.model.encoder.layer:
                own = layer.attention.self
                heads, size = own.num_attention_heads, own.attention_head_size
                q, k, v = (
                    (y := part(x)).view(*y.size()[:-1], heads, size).permute(0, 2, 1, 3)
                    for part in (own.query, own.key, own.value)
                )
                weights = (q @ k.transpose(-1, -2) / size**0.5 + hidden).softmax(-1)
                heard = (weights @ v).permute(0, 2, 1, 3).contiguous()
                x = layer.attention.output(heard.view(*heard.size()[:-2], heads * size), x)
                x = layer.output(layer.intermediate(x), x)
            return x

    plain, path = Plain().eval(), Path(f"{name.rpartition('/')[2]}.onnx")
    config, names = plain.model.config, ["input_ids", "attention_mask"]
    example, axes = torch.ones((2, 8), dtype=torch.long), {0: "batch", 1: "length"}
    torch.onnx.export(
        plain, (example, example), path, dynamo=False, opset_version=17,
        input_names=names, output_names=["states"],
        dynamic_axes=dict.fromkeys([*names, "states"], axes),
    )  # fmt: skip
    fused = optimize_model(str(path), "bert", config.num_attention_heads, config.hidden_size)
    fused.save_model_to_file(str(path))
    quantize_dynamic(path, path, extra_options={"DefaultTensorType": TensorProto.FLOAT})
    return path, {kind: n for kind, n in fused.get_fused_operator_statistics().items() if n}


def onnx(name, path):
    """Sorted by length, in batches of 32. Loading and exporting are not timed."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    rows = [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]
    tokenizer, (graph, fused) = AutoTokenizer.from_pretrained(name), quantised(name)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    session = onnxruntime.InferenceSession(graph, options)

    def timed(*columns):
        start = perf_counter()
        sequences = sorted(tokenizer(*columns, truncation=True)["input_ids"], key=len)
        for first in range(0, len(sequences), 32):
            batch = tokenizer.pad({"input_ids": sequences[first : first + 32]}, return_tensors="np")
            session.run(None, dict(batch))
        return perf_counter() - start, sum(map(len, sequences))

    timed(["Warm up."])
    texts = [row["text"] for row in rows]
    pairs, pair_tokens = timed(texts, [row["aspect"] for row in rows])
    tags, text_tokens = timed(list(dict.fromkeys(texts)))
    return {
        "given": {"seconds": pairs, "tokens": pair_tokens},
        "raw": {"seconds": pairs + tags, "tokens": pair_tokens + text_tokens},
        "fused": fused,
    }


def training(name, rank, path):
    """A tagger alone, with fused AdamW and, where the processor has it, bfloat16."""
    from peft import LoraConfig, get_peft_model

    model = AutoModelForTokenClassification.from_pretrained(name, num_labels=6)
    model.base_model.embeddings.requires_grad_(False)
    if int(rank):
        products = ["query", "key", "value", "dense"]
        adapted = LoraConfig(task_type="TOKEN_CLS", r=int(rank), target_modules=products)
        model = get_peft_model(model, adapted)
    optimizer = torch.optim.AdamW([p for p in model.parameters() if p.requires_grad], fused=True)
    tokenizer, low = AutoTokenizer.from_pretrained(name), torch.cpu._is_avx512_bf16_supported()
    model.train()
    for texts in json.loads(Path(path).read_text()):  # the last epoch is the one that is timed
        batches = [tokenizer(own, padding=True, return_tensors="pt") for own in texts]
        start = perf_counter()
        for batch in batches:
            with torch.autocast("cpu", enabled=low):
                model(**batch, labels=batch["input_ids"] % 6).loss.backward()
            optimizer.step()
            optimizer.zero_grad()
    return {"seconds": perf_counter() - start}


if __name__ == "__main__":
    torch.set_num_threads(len(os.sched_getaffinity(0)))
    with redirect_stdout(sys.stderr):
        result = globals()[sys.argv[1]](*sys.argv[2:])
    print(json.dumps(result))
