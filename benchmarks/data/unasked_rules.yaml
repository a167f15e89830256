# Model-written rules for home devices and a shopping list, in hassil's format.
# They are loaded on the built-in model for the "rules" rows of unasked*.jsonl.
language: zh-CN
intents:
  device.on:
    data:
      - sentences:
          - "[帮我](打开|开一下|开启){device}"
          - "[帮我][把]{device}(打开|开开)"
  device.off:
    data:
      - sentences:
          - "[帮我](关闭|关掉|关一下|关上){device}"
          - "[帮我][把]{device}(关掉|关了|关上)"
  light.brighten:
    data:
      - sentences: ["[帮我][把]{device}调亮[一点|一些|点]"]
  light.dim:
    data:
      - sentences: ["[帮我][把]{device}调暗[一点|一些|点]"]
  climate.set:
    data:
      - sentences: ["[帮我][把]{device}(调到|设为){degrees}度"]
  vacuum.start:
    data:
      - sentences: ["[帮我][让扫地机](打扫|清扫)[一下]{area}"]
  vacuum.stop:
    data:
      - sentences:
          - "停止(打扫|清扫|扫地)"
          - "[扫地机](别|不要|不用)[再]扫了"
  scene.activate:
    data:
      - sentences: ["[帮我](切换到|进入){scene}模式"]
  shopping.add:
    data:
      - sentences:
          - "[帮我][在|往]<list>[里|上](加上|添加){item}"
          - "[帮我][把]{item}(加到|加进)<list>[里|上]"
  shopping.remove:
    data:
      - sentences:
          - "[帮我][从]<list>[里|上](删掉|去掉){item}"
          - "[帮我][把]{item}从<list>[里|上](删掉|去掉)"
lists:
  device:
    wildcard: true
  area:
    wildcard: true
  scene:
    wildcard: true
  item:
    wildcard: true
  degrees:
    range: {from: 16, to: 60}
expansion_rules:
  list: (购物清单|购物单|采购单)
skip_words: [请, 麻烦, 谢谢]
