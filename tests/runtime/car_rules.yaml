language: zh-CN
intents:
  window.open:
    data:
      - sentences: ["[帮我](打开|降下)[{position}]车窗", "透透气"]
        slots: {state: open}
  sunroof.open:
    data:
      - sentences: ["透透[气]"]
  temperature.set:
    data:
      - sentences: ["[{zone}]温度调到{16..30:temperature}度"]
  navigation.navigation:
    data:
      - sentences: ["老规矩"]
        slots: {destination: 公司}
  phone_call.make_a_phone_call:
    data:
      - sentences: ["滴滴{contact_name}", "摇一下{phone_num}"]
  OTHERS:
    data:
      - sentences: ["导航去月球", "别管{position}"]
lists:
  position:
    values: [副驾, 后排, {in: "(主驾|司机)[位]", out: 主驾}]
  phone_num:
    wildcard: true
