<?xml version="1.0" encoding="UTF-8"?>
<corpus lang="en">
<text id="d0"><sentence><wf>The</wf><instance id="d0.t0" lemma="bank" pos="NOUN">bank</instance><wf>lent</wf><wf>money</wf><wf>to</wf><wf>the</wf><wf>shop</wf><wf>.</wf></sentence></text>
<text id="d1"><sentence><wf>We</wf><wf>fished</wf><wf>from</wf><wf>the</wf><instance id="d1.t0" lemma="bank" pos="NOUN">bank</instance><wf>of</wf><wf>the</wf><wf>river</wf><wf>.</wf></sentence></text>
<text id="d2"><sentence><wf>The</wf><wf>steel</wf><instance id="d2.t0" lemma="plant" pos="NOUN">plant</instance><wf>hired</wf><wf>fifty</wf><wf>workers</wf><wf>.</wf></sentence></text>
<text id="d3"><sentence><wf>This</wf><instance id="d3.t0" lemma="plant" pos="NOUN">plant</instance><wf>has</wf><wf>green</wf><wf>leaves</wf><wf>.</wf></sentence></text>
<text id="d4"><sentence><wf>She</wf><wf>paid</wf><wf>her</wf><wf>wages</wf><wf>into</wf><wf>the</wf><instance id="d4.t0" lemma="bank" pos="NOUN">bank</instance><wf>.</wf></sentence></text>
<text id="d5"><sentence><wf>Reeds</wf><wf>grow</wf><wf>along</wf><wf>the</wf><wf>muddy</wf><instance id="d5.t0" lemma="bank" pos="NOUN">bank</instance><wf>.</wf></sentence></text>
<text id="d6"><sentence><wf>Workers</wf><wf>at</wf><wf>the</wf><instance id="d6.t0" lemma="plant" pos="NOUN">plant</instance><wf>went</wf><wf>on</wf><wf>strike</wf><wf>.</wf></sentence></text>
<text id="d7"><sentence><wf>The</wf><instance id="d7.t0" lemma="plant" pos="NOUN">plant</instance><wf>flowers</wf><wf>in</wf><wf>spring</wf><wf>.</wf></sentence></text>
<text id="d8"><sentence><wf>The</wf><instance id="d8.t0" lemma="bank" pos="NOUN">bank</instance><wf>raised</wf><wf>its</wf><wf>interest</wf><wf>rate</wf><wf>.</wf></sentence></text>
<text id="d9"><sentence><wf>The</wf><wf>river</wf><wf>flooded</wf><wf>its</wf><wf>steep</wf><instance id="d9.t0" lemma="bank" pos="NOUN">bank</instance><wf>.</wf></sentence></text>
<text id="d10"><sentence><wf>The</wf><wf>firm</wf><wf>closed</wf><wf>its</wf><wf>car</wf><instance id="d10.t0" lemma="plant" pos="NOUN">plant</instance><wf>.</wf></sentence></text>
<text id="d11"><sentence><wf>A</wf><wf>young</wf><instance id="d11.t0" lemma="plant" pos="NOUN">plant</instance><wf>needs</wf><wf>light</wf><wf>and</wf><wf>soil</wf><wf>.</wf></sentence></text>
<text id="d12"><sentence><wf>A</wf><instance id="d12.t0" lemma="bank" pos="NOUN">bank</instance><wf>manager</wf><wf>refused</wf><wf>the</wf><wf>loan</wf><wf>.</wf></sentence></text>
<text id="d13"><sentence><wf>A</wf><wf>heron</wf><wf>stood</wf><wf>on</wf><wf>the</wf><instance id="d13.t0" lemma="bank" pos="NOUN">bank</instance><wf>by</wf><wf>the</wf><wf>water</wf><wf>.</wf></sentence></text>
<text id="d14"><sentence><wf>The</wf><instance id="d14.t0" lemma="plant" pos="NOUN">plant</instance><wf>makes</wf><wf>steel</wf><wf>for</wf><wf>engines</wf><wf>.</wf></sentence></text>
<text id="d15"><sentence><wf>She</wf><wf>grew</wf><wf>the</wf><instance id="d15.t0" lemma="plant" pos="NOUN">plant</instance><wf>from</wf><wf>a</wf><wf>seed</wf><wf>.</wf></sentence></text>
<text id="d16"><sentence><wf>He</wf><wf>owes</wf><wf>money</wf><wf>to</wf><wf>the</wf><instance id="d16.t0" lemma="bank" pos="NOUN">bank</instance><wf>.</wf></sentence></text>
<text id="d17"><sentence><wf>He</wf><wf>swam</wf><wf>across</wf><wf>the</wf><wf>river</wf><wf>to</wf><wf>the</wf><wf>far</wf><instance id="d17.t0" lemma="bank" pos="NOUN">bank</instance><wf>.</wf></sentence></text>
<text id="d18"><sentence><wf>A</wf><wf>strike</wf><wf>shut</wf><wf>the</wf><instance id="d18.t0" lemma="plant" pos="NOUN">plant</instance><wf>.</wf></sentence></text>
<text id="d19"><sentence><wf>The</wf><wf>roots</wf><wf>of</wf><wf>the</wf><instance id="d19.t0" lemma="plant" pos="NOUN">plant</instance><wf>filled</wf><wf>the</wf><wf>pot</wf><wf>.</wf></sentence></text>
<text id="d20"><sentence><wf>The</wf><instance id="d20.t0" lemma="bank" pos="NOUN">bank</instance><wf>charged</wf><wf>interest</wf><wf>on</wf><wf>the</wf><wf>loan</wf><wf>.</wf></sentence></text>
<text id="d21"><sentence><wf>The</wf><wf>boat</wf><wf>ran</wf><wf>into</wf><wf>the</wf><wf>muddy</wf><instance id="d21.t0" lemma="bank" pos="NOUN">bank</instance><wf>.</wf></sentence></text>
<text id="d22"><sentence><wf>The</wf><wf>firm</wf><wf>built</wf><wf>a</wf><wf>chemical</wf><instance id="d22.t0" lemma="plant" pos="NOUN">plant</instance><wf>.</wf></sentence></text>
<text id="d23"><sentence><wf>Snails</wf><wf>ate</wf><wf>the</wf><wf>leaves</wf><wf>of</wf><wf>the</wf><instance id="d23.t0" lemma="plant" pos="NOUN">plant</instance><wf>.</wf></sentence></text>
</corpus>
