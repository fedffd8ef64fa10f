<?xml version="1.0" encoding="UTF-8"?>
<corpus lang="en">
<text id="d0"><sentence><wf>My</wf><instance id="d0.t0" lemma="bank" pos="NOUN">bank</instance><wf>offers</wf><wf>a</wf><wf>loan</wf><wf>at</wf><wf>low</wf><wf>interest</wf><wf>.</wf></sentence></text>
<text id="d1"><sentence><wf>Otters</wf><wf>slid</wf><wf>down</wf><wf>the</wf><wf>muddy</wf><instance id="d1.t0" lemma="bank" pos="NOUN">bank</instance><wf>into</wf><wf>the</wf><wf>river</wf><wf>.</wf></sentence></text>
<text id="d2"><sentence><wf>The</wf><wf>firm</wf><wf>hired</wf><wf>workers</wf><wf>for</wf><wf>its</wf><wf>new</wf><instance id="d2.t0" lemma="plant" pos="NOUN">plant</instance><wf>.</wf></sentence></text>
<text id="d3"><sentence><wf>The</wf><instance id="d3.t0" lemma="plant" pos="NOUN">plant</instance><wf>in</wf><wf>the</wf><wf>pot</wf><wf>has</wf><wf>yellow</wf><wf>leaves</wf><wf>.</wf></sentence></text>
<text id="d4"><sentence><wf>They</wf><wf>keep</wf><wf>their</wf><wf>money</wf><wf>in</wf><wf>a</wf><instance id="d4.t0" lemma="bank" pos="NOUN">bank</instance><wf>.</wf></sentence></text>
<text id="d5"><sentence><wf>We</wf><wf>sat</wf><wf>on</wf><wf>the</wf><instance id="d5.t0" lemma="bank" pos="NOUN">bank</instance><wf>and</wf><wf>watched</wf><wf>the</wf><wf>water</wf><wf>.</wf></sentence></text>
<text id="d6"><sentence><wf>The</wf><wf>steel</wf><instance id="d6.t0" lemma="plant" pos="NOUN">plant</instance><wf>was</wf><wf>shut</wf><wf>by</wf><wf>a</wf><wf>strike</wf><wf>.</wf></sentence></text>
<text id="d7"><sentence><wf>A</wf><wf>seed</wf><wf>in</wf><wf>good</wf><wf>soil</wf><wf>becomes</wf><wf>a</wf><wf>green</wf><instance id="d7.t0" lemma="plant" pos="NOUN">plant</instance><wf>.</wf></sentence></text>
</corpus>
