# Model-written templates for a car's cabin controls, in hassil's format.
language: zh-CN
intents:
  window.open:
    data:
      - sentences:
          - "[帮我](打开|开一下|降下)<window>"
          - "[把]<window>(打开|开一下|降下来)"
  window.close:
    data:
      - sentences:
          - "[帮我](关闭|关上|升起)<window>"
          - "[把]<window>(关上|关了|升起来)"
  temperature.set:
    data:
      - sentences:
          - "[把][{position}[的]](空调|温度)(调到|设为|开到){degrees}度"
  seat.heat:
    data:
      - sentences:
          - "[帮我](打开|开一下)[{position}[的]]座椅加热"
          - "[给][{position}[的]](座椅|座位)加[一下]热"
lists:
  position:
    values: [副驾, 后排, 左后, 右后, {in: "(主驾|驾驶位|司机位)", out: 主驾}]
  degrees:
    range: {from: 16, to: 30}
expansion_rules:
  window: "[{position}[的]](车窗|窗户)"
skip_words: [麻烦, 谢谢]
