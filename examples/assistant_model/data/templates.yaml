# The regular wordings, sampled for training. A list with no definition here is a thesaurus.
language: zh-CN
intents:
  turn_on:
    data:
      - sentences:
          - "[<please>]<open>[一下]{target}[<end>]"
          - "[<please>]<open>{position}[的]{placed:target}[<end>]"
          - "[<please>][把]{target}<opened>[<end>]"
          - "[<please>](切换|更改|调整)(驾驶|行车|车辆)模式(到|为|至){drive:target}[模式]"
          - "[<please>](让|使|保持){target}[功能](处于|进入)(开启|工作|打开)状态"
          - "[把]{target}(模式|功能|开关)<opened>"
          - "[<please>][把]{position}[的]{placed:target}<opened>[<end>]"
          - "[<please>](把|将){target}[功能|开关](设置|设|调整|改)(为|成)(开启|打开)[状态]"
          - "[<please>]<open>{area}[的]{home:target}[<end>]"
          - "[把]{area}[的]{home:target}<opened>[<end>]"
          - "[<please>](切换到|切到|换成|进入|调成|打开){mode:target}模式[<end>]"
          - "[<please>][把]驾驶模式(切换|设置|调|改)(为|成|到){drive:target}[模式]"
          - "除了{seat:exclude}[其他|别的]{placed:target}都(打开|开启)"
      - sentences:
          - "[<please>](降下|摇下|放下)[{position}[的]]<window>"
          - "[<please>][把][{position}[的]]<window>(降|摇|放)(下来|下去)[<end>]"
        slots: {target: 车窗}
  turn_off:
    data:
      - sentences:
          - "[<please>]<close>{target}[<end>]"
          - "[<please>](让|使|保持){target}[功能](处于|进入)(关闭|停用)状态"
          - "[把]{target}(模式|功能|开关)<closed>"
          - "[<please>]<close>{position}[的]{placed:target}[<end>]"
          - "[<please>][把]{target}<closed>[<end>]"
          - "[<please>][把]{position}[的]{placed:target}<closed>[<end>]"
          - "[<please>](把|将){target}[功能|开关](设置|设|调整|改)(为|成)关闭[状态]"
          - "[<please>]<close>{area}[的]{home:target}[<end>]"
          - "[把]{area}[的]{home:target}<closed>[<end>]"
          - "[<please>](退出|关闭|取消|结束){mode:target}模式[<end>]"
          - "除了{seat:exclude}[其他|别的]{placed:target}都(关闭|关掉|关了)"
      - sentences:
          - "[<please>](升起|摇上|升上)[{position}[的]]<window>"
          - "[<please>][把][{position}[的]]<window>(升起来|升上去|摇上去)[<end>]"
        slots: {target: 车窗}
  lock:
    data:
      - sentences:
          - "[<please>][把][{position}]{door:target}(锁上|锁好|锁了|上锁)[<end>]"
          - "[<please>](锁上|锁一下|锁定)[{position}]{door:target}"
  unlock:
    data:
      - sentences:
          - "[<please>][把][{position}]{door:target}解锁[<end>]"
          - "[<please>]解锁[一下][{position}]{door:target}"
  set_value:
    data:
      - sentences:
          - "[<please>][<where>](空调|温度|空调温度)[<to>]{degrees:value}度[<end>]"
          - "[<please>][把][<where>](空调|温度|空调温度)<to>{degrees:value}"
        slots: {target: 空调, property: 温度, unit: 度}
      - sentences: ["[<please>][把][<where>][空调]温度[<to>]{height:limit}"]
        slots: {target: 空调, property: 温度}
      - sentences: ["[<please>][把][<where>][空调]<fan>[<to>]{1..9:value}<step>[<end>]"]
        slots: {target: 空调, property: 风量, unit: 档}
      - sentences:
          - "[<please>][把][<where>][空调]<fan><to>({1..9:value}|{size:limit})"
        slots: {target: 空调, property: 风量}
      - sentences:
          - "[<please>][把][{source:target}[的]]<volume><to>({1..40:value}|{size:limit})[<end>]"
        slots: {property: 音量}
      - sentences: ["[<please>][把][{source:target}[的]]<volume>[<to>]<percent>"]
        slots: {property: 音量, unit: "%"}
      - sentences: ["[<please>][把]{lit:target}[的]亮度<to>({1..10:value}|{height:limit})"]
        slots: {property: 亮度}
      - sentences: ["[<please>][把]{lit:target}[的]亮度<to>{1..10:value}<step>"]
        slots: {property: 亮度, unit: 档}
      - sentences: ["[<please>][把]{lit:target}[的]亮度[<to>]<percent>"]
        slots: {property: 亮度, unit: "%"}
      - sentences: ["[<please>][把][{position}]{levelled:target}[<to>]{size:limit}[<end>]"]
      - sentences: ["[<please>][把][{position}]{levelled:target}[<to>]{1..3:value}<step>[<end>]"]
        slots: {unit: 档}
      - sentences: ["[<please>][把]{opening:target}(开|开到|打开|调到)<percent>"]
        slots: {unit: "%"}
      - sentences: ["[<please>][把]{position}[的]<window>(开|开到|降到|打开)<percent>"]
        slots: {target: 车窗, unit: "%"}
      - sentences: ["[<please>][把][{position}]氛围灯[的][颜色](调成|换成|改为|设为|变成){color}[<end>]"]
        slots: {target: 氛围灯, property: 颜色}
      - sentences: ["[<please>][把]{area}[的]灯(调成|换成|改为|变成){color}"]
        slots: {target: 灯, property: 颜色}
  increase:
    data:
      - sentences: ["[<please>][把][<where>][空调]温度[再](调高|升高|高|加|往上调)<bit>"]
        slots: {target: 空调, property: 温度}
      - sentences: ["[<please>][把][<where>](空调|温度)[再](调高|升高|升|加){1..5:value}度"]
        slots: {target: 空调, property: 温度, unit: 度}
      - sentences: ["[<please>][把][<where>][空调]<fan>[再](调大|加大|调高)[<bit>]"]
        slots: {target: 空调, property: 风量}
      - sentences: ["[<please>][把][<where>][空调]<fan>[再](调大|加大|调高){1..3:value}<step>"]
        slots: {target: 空调, property: 风量, unit: 档}
      - sentences:
          - "[<please>][把][{source:target}[的]]<volume>[再](调大|大|调高|开大)<bit>"
          - "[<please>](调大|调高|增大)[{source:target}]<volume>"
        slots: {property: 音量}
      - sentences: ["[<please>][把]{lit:target}([再](调亮|亮)|亮度调高)<bit>"]
        slots: {property: 亮度}
      - sentences: ["[<please>][把][{position}]{levelled:target}[再](调高|调大|加){1..2:value}<step>"]
        slots: {unit: 档}
      - sentences:
          - "[<please>][把][{position}]{levelled:target}[再](调高|调大|加)<bit>"
          - "[<please>][把]{opening:target}[再]开大[<bit>]"
  decrease:
    data:
      - sentences: ["[<please>][把][<where>][空调]温度[再](调低|降低|低|降|往下调)<bit>"]
        slots: {target: 空调, property: 温度}
      - sentences: ["[<please>][把][<where>](空调|温度)[再](调低|降低|降|减){1..5:value}度"]
        slots: {target: 空调, property: 温度, unit: 度}
      - sentences: ["[<please>][把][<where>][空调]<fan>[再](调小|减小|调低)[<bit>]"]
        slots: {target: 空调, property: 风量}
      - sentences: ["[<please>][把][<where>][空调]<fan>[再](调小|减小|调低){1..3:value}<step>"]
        slots: {target: 空调, property: 风量, unit: 档}
      - sentences:
          - "[<please>][把][{source:target}[的]]<volume>[再](调小|小|调低|关小)<bit>"
          - "[<please>](调小|调低|减小)[{source:target}]<volume>"
        slots: {property: 音量}
      - sentences: ["[<please>][把]{lit:target}([再](调暗|暗)|亮度调低)<bit>"]
        slots: {property: 亮度}
      - sentences: ["[<please>][把][{position}]{levelled:target}[再](调低|调小|减){1..2:value}<step>"]
        slots: {unit: 档}
      - sentences:
          - "[<please>][把][{position}]{levelled:target}[再](调低|调小|减)<bit>"
          - "[<please>][把]{opening:target}[再](开小|关小)[<bit>]"
  get_state:
    data:
      - sentences:
          - "[<check>]{target}<state>"
          - "[<check>]{position}[的]{placed:target}<state>"
          - "[<check>]{area}[的]{home:target}<state>"
          - "[<check>]{gauge:target}还(有|剩)多少"
  play:
    data:
      - sentences:
          - "<play>[歌曲]{song}"
          - "<play>{singer}的(歌|歌曲|{song})"
          - "(<play>|来点|推荐){tag}[类型的|风格的|的](歌|歌曲|音乐)"
          - "(播放|收听|我想听|调到){station}"
  navigate:
    data:
      - sentences:
          - "<go>{destination}[{way:route}]"
          - "<go>{destination}(途经|经过|路过){stop:via}[{way:route}]"
          - "先(去|到){stop:via}(再|然后)(去|到){destination}"
          - "[<please>](找|搜|找一下)(附近的|最近的){stop:destination}"
  add_stop:
    data:
      - sentences: ["(顺路去|顺便去趟|途经|添加途经点|中途去一下|沿途找个){stop:via}"]
  remove_stop:
    data:
      - sentences: ["(删除途经点|取消途经点|不经过|不途经){stop:via}", "{stop:via}不去了"]
  set_route:
    data:
      - sentences: ["[路线](改成|换成|还是){way:route}[<end>]"]
  get_weather:
    data:
      - sentences:
          - "[<check>]{place}<weather>"
lists:
  digits:
    range: {from: 5, to: 100, step: 5, words: false}
  degrees:
    range: {from: 16, to: 32, fractions: halves}
  size:
    values: [最大, 最小]
  height:
    values: [{in: 最高, out: 最大}, {in: 最低, out: 最小}]
  seat:
    values: [主驾, 副驾, 前排, 后排, 左后, 右后]
  placed:
    values: [空调, 车窗, 车门, 座椅加热, 座椅通风, 座椅按摩, 阅读灯, 氛围灯, 屏幕, 遮阳帘, 出风口]
  levelled:
    values: [座椅加热, 座椅通风, 座椅按摩]
  opening:
    values: [{in: (车窗|窗户), out: 车窗}, 天窗, 遮阳帘, 窗帘]
  door:
    values: [{in: (车门|门), out: 车门}, 车窗]
  lit:
    values: [{in: (屏幕|中控屏|显示屏), out: 屏幕}, 氛围灯, 阅读灯, 仪表, 仪表盘, 抬头显示, HUD, 台灯]
  source:
    values: [导航, 媒体, 通话, 语音, 电话, 电视, 收音机, 提示音, 蓝牙耳机, 头枕音响]
  gauge:
    values: [电量, 油量, 续航]
  home:
    values: [灯, 空调, 窗帘, 电视, 风扇, 台灯, 灯带, 加湿器, 空气净化器, 地暖, 插座]
  drive:
    values: [运动, 经济, 舒适, 标准, 节能, 雪地, 越野]
  mode:
    values: [运动, 经济, 舒适, 雪地, 露营, 小憩, 洗车, 宠物, 影院, 哨兵, 夜间, 护眼, 勿扰, 除湿, 吹脚, 纯电]
  stop:
    values: [加油站, 充电站, 服务区, 超市, 银行, 药店, 学校, 医院, 菜市场, 地铁站, 停车场, 洗车店]
  way:
    values:
      - {in: (不走高速|别走高速|避开高速), out: 不走高速}
      - {in: (高速优先|走高速), out: 高速优先}
      - {in: (躲避拥堵|避开拥堵), out: 躲避拥堵}
      - {in: (少收费|避免收费), out: 少收费}
      - {in: "走最快的路[线]", out: 最快}
      - {in: "走最短的路[线]", out: 最短}
expansion_rules:
  please: (请|帮我|给我|麻烦|请帮我|你帮我|那个)
  end: (吧|啊|好吗|谢谢)
  open: (打开|开启|开|启动)
  opened: (打开|开启|开一下|开开|开起来)
  close: (关闭|关掉|关上|关|关一下)
  closed: (关闭|关掉|关了|关上|关一下)
  to: (调到|调成|调为|调至|设为|设置为|设置成|开到|打到|调节到)
  step: (档|挡)
  bit: (一点|点|一些|点儿)
  where: ({position}|{area})[的]
  window: (车窗|窗户|玻璃)
  fan: (风量|风速|风力)
  volume: (音量|声音)
  percent: (百分之{5..100,5:value}|{digits:value}%)
  check: (看看|看一下|查一下|帮我看下)
  state: (开了吗|关了吗|开着吗|关了没|开没开|是不是开着)
  play: (播放|放|放一首|来一首|我想听|我要听|帮我播放)
  go: (导航到|导航去|导航|带我去|我要去|去)
  weather: (天气|的天气|天气怎么样|下雨吗|冷不冷|多少度)
