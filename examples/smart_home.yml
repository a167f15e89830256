# Model-written examples for a smart-home assistant, in Rasa's format.
version: "3.1"

nlu:
  - intent: turn_on
    examples: |
      - 打开[客厅](room)的[灯](device)
      - 开[灯](device)
      - 把[空调](device)打开
      - 帮我开一下[卧室](room)的[风扇](device)
      - [电视](device)打开
      - 请开启[加湿器](device)
      - [厨房](room)[灯](device)开一下
      - 启动[扫地机器人](device)
      - 把[书房](room)的[台灯](device)开开
      - 拉开[窗帘](device)
      - 太热了开[冷气](device)
      - 给我把[热水器](device)开了
      - 我要开[电视机](device)
      - [阳台](room)的[灯](device)亮起来
      - 麻烦打开[空气净化器](device)
      - 开一下[卫生间](room)的[排气扇](device)
      - 让[扫地机](device)开始工作
      - 能把[儿童房](room)的[空调](device)开起来吗
      - [主卧](room)开[电扇](device)
      - [洗衣机](device)启动吧

  - intent: turn_off
    examples: |
      - 关掉[客厅](room)的[电视](device)
      - 关[灯](device)
      - 把[风扇](device)关了
      - 帮我关一下[书房](room)的[空调](device)
      - [加湿器](device)关掉
      - 请关闭[热水器](device)
      - [卧室](room)[灯](device)关一下
      - 停掉[洗衣机](device)
      - 把[厨房](room)的[排气扇](device)关上
      - 拉上[窗帘](device)
      - 有点冷把[冷气](device)关了吧
      - 给我把[台灯](device)熄了
      - [电视机](device)不看了关了
      - [洗手间](room)的[灯](device)灭掉
      - 麻烦关闭[净化器](device)
      - 别开[电扇](device)了
      - 让[扫地机器人](device)停下
      - 能把[餐厅](room)的[电灯](device)关掉吗
      - [次卧](room)关[空调](device)
      - [空气净化器](device)不用开了

  - intent: set_temperature
    examples: |
      - [空调](device)调到[二十六度](temperature)
      - 把[卧室](room)温度设为[24度](temperature)
      - 温度调成[二十二度](temperature)
      - [客厅](room)[空调](device)开到[二十五度](temperature)
      - [热水器](device)烧到[五十度](temperature)
      - 帮我把温度降到[十八度](temperature)
      - 升到[28度](temperature)
      - [二十七度](temperature)就行
      - 把[冷气](device)设成[二十度](temperature)
      - [书房](room)调到[23.5度](temperature)
      - 我想要[二十一度](temperature)
      - [热水器](device)水温设置为[45度](temperature)
      - 请把[儿童房](room)的[空调](device)调至[二十六点五度](temperature)
      - 温度改成[十九度](temperature)吧
      - [冰箱](device)调到[四度](temperature)
      - 太冷了调高到[三十度](temperature)
      - [空调](device)[25度](temperature)
      - 让[主卧](room)保持[二十四度](temperature)
      - [冰箱](device)设到[零下十八度](temperature)
      - 给我把[地暖](device)定在[22度](temperature)

  - intent: set_brightness
    examples: |
      - [灯](device)调到[百分之三十](brightness)
      - 把[客厅](room)的[灯](device)亮度设为[百分之八十](brightness)
      - 亮度调成[50%](brightness)
      - [台灯](device)调暗到[百分之二十](brightness)
      - [卧室](room)亮度[百分之十](brightness)
      - 帮我把[灯](device)调亮到[百分之九十](brightness)
      - 亮度改成[百分之六十五](brightness)
      - [书房](room)的[台灯](device)开到[70%](brightness)
      - 太刺眼了降到[百分之十五](brightness)
      - 请把亮度设置为[百分之百](brightness)
      - [餐厅](room)[灯](device)[百分之四十](brightness)
      - [电灯](device)亮度调至[25%](brightness)
      - 我想要[百分之五十](brightness)的亮度
      - 把[夜灯](device)调成[百分之五](brightness)
      - [厨房](room)的[灯](device)亮一点到[百分之七十五](brightness)
      - [百分之六十](brightness)亮度就行
      - 给我把[儿童房](room)调暗到[35%](brightness)
      - 太暗了亮度提到[百分之八十五](brightness)
      - [电视](device)亮度设到[百分之四十五](brightness)
      - 让[阳台](room)的[灯](device)保持[60%](brightness)的亮度

  - intent: set_timer
    examples: |
      - 倒计时[十分钟](duration)
      - 定一个[五分钟](duration)的计时器
      - 帮我计时[半小时](duration)
      - [二十分钟](duration)后提醒我
      - 计时[三十秒](duration)
      - 设个[一个半小时](duration)的倒计时
      - 定时[15分钟](duration)
      - 过[两个小时](duration)叫我
      - 来个[三分钟](duration)倒计时
      - 煮鸡蛋计时[八分钟](duration)
      - 请开始[四十五分钟](duration)的计时
      - [一小时](duration)以后叫我一声
      - 计时器设为[90秒](duration)
      - 给我定[一刻钟](duration)
      - 倒数[一分三十秒](duration)
      - 我要计时[两小时二十分钟](duration)
      - [25分钟](duration)倒计时开始
      - 炖汤定时[三个小时](duration)
      - 帮我掐个[十二分钟](duration)的表
      - 把定时器调到[四十分钟](duration)

  - intent: set_alarm
    examples: |
      - 定一个[明早七点半](time)的闹钟
      - [明天早上六点](time)叫我起床
      - 闹钟设在[八点](time)
      - 帮我设个[下午三点](time)的闹钟
      - [今晚九点一刻](time)提醒我
      - [后天上午十点](time)叫我
      - 设置闹钟[7:20](time)
      - 请在[明天中午十二点](time)叫醒我
      - 我要[早上五点四十](time)起床
      - 给我上个[六点半](time)的闹铃
      - [周六早上九点](time)的闹钟
      - 闹钟定到[晚上10点](time)
      - [下周一早上七点](time)喊我
      - 加一个[下午两点十分](time)的闹钟
      - 记得[明晚八点](time)提醒我
      - 把闹钟调到[6点45分](time)
      - [凌晨四点](time)把我叫起来
      - 麻烦订个[今天下午五点半](time)的闹钟
      - 到[十一点](time)叫我一下
      - 新建[星期五上午8点半](time)的闹钟

  - intent: cancel_alarm
    examples: |
      - 取消闹钟
      - 把闹钟关了
      - 删掉[明早七点](time)的闹钟
      - [八点半](time)的闹钟不要了
      - [明天](time)不用叫我了
      - 关闭所有闹钟
      - 帮我取消[下午四点](time)的提醒
      - 闹钟别响了
      - 把[周日早上六点](time)的闹铃删了
      - 不用叫我起床了
      - 撤销刚才的闹钟
      - 请删除[晚上9点](time)的闹钟
      - [今晚十点半](time)的提醒取消
      - 清空闹钟
      - 去掉[6:30](time)那个闹钟
      - 我不需要闹钟了
      - [后天早上五点](time)别叫我了
      - 停掉闹铃
      - 麻烦把[中午一点](time)的闹钟取消掉
      - 那个闹钟删了吧

  - intent: query_device
    examples: |
      - [客厅](room)的[灯](device)关了吗
      - [空调](device)开着吗
      - [卧室](room)现在多少度
      - [热水器](device)烧好了没有
      - 看看[洗衣机](device)洗完没
      - [电视](device)是不是还开着
      - 查一下[加湿器](device)的状态
      - [书房](room)温度是多少
      - [扫地机器人](device)还有电吗
      - [窗帘](device)拉上了没
      - [厨房](room)的[排气扇](device)在转吗
      - [冷气](device)现在设的几度
      - [台灯](device)亮度是多少
      - 帮我看下[阳台](room)[灯](device)亮着没
      - [冰箱](device)现在什么温度
      - [净化器](device)在工作吗
      - 家里还有什么没关
      - [儿童房](room)的[风扇](device)关没关
      - 告诉我[地暖](device)开了没有
      - [卫生间](room)的[灯](device)是开的还是关的

  - lookup: device
    examples: |
      - 灯
      - 台灯
      - 夜灯
      - 空调
      - 风扇
      - 电视
      - 窗帘
      - 冰箱
      - 地暖
      - 加湿器
      - 热水器
      - 洗衣机
      - 排气扇
      - 洗碗机
      - 空气净化器
      - 扫地机器人

  - lookup: room
    examples: |
      - 客厅
      - 卧室
      - 主卧
      - 次卧
      - 书房
      - 厨房
      - 餐厅
      - 阳台
      - 卫生间
      - 儿童房
      - 玄关
      - 走廊

  - synonym: 空调
    examples: |
      - 冷气

  - synonym: 灯
    examples: |
      - 电灯

  - synonym: 风扇
    examples: |
      - 电扇
      - 电风扇

  - synonym: 电视
    examples: |
      - 电视机

  - synonym: 空气净化器
    examples: |
      - 净化器

  - synonym: 扫地机器人
    examples: |
      - 扫地机

  - synonym: 卫生间
    examples: |
      - 洗手间
      - 厕所
