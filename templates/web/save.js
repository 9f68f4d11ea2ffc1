// Saving answers.txt. Lines under a name that start with ">" are read as they stand.
function entry(box) {
  const text = answerIn(box).trim();
  const lines = text.split(/\r\n|[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]/);
  if (lines.length === 1 && !/[#:：]/.test(text)) return `${box.dataset.part}: ${text}`;
  return [`${box.dataset.part}:`, ...lines.map((line) => `  > ${line}`)].join("\n");
}

document.getElementById("save").addEventListener("click", ({ currentTarget: { dataset } }) => {
  const lines = [`\ufeff# ${dataset.head}`, `variant: ${dataset.code}`, ...boxes.map(entry), ""];
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([lines.join("\n")], { type: "text/plain;charset=utf-8" }));
  link.download = "answers.txt";
  link.click();
  const filled = boxes.filter((box) => answerIn(box).trim()).length;
  statusLine.textContent = dataset.saved.replace("%filled", filled).replace("%all", boxes.length);
});
