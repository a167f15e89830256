# Rules that win over the model of cabin.yaml, with no retraining.
language: zh-CN
intents:
  temperature.set:
    data:
      - sentences: ["[把][空调](开到|调到)最冷"]
        slots: {degrees: 16}
  OTHERS:
    data:
      - sentences: ["打开天窗说亮话"]
