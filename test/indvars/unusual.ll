; Unusual but valid IR, on a big-endian 32-bit target with a non-integral address space.
; RUN: %opt -passes='loop-mssa(rust-indvars<split>)' -S %s | FileCheck %s

target datalayout = "E-p:32:32-n32-ni:1"

declare void @may_throw(i32)
declare void @barrier() convergent
declare i32 @pure(i32) memory(none) nounwind willreturn
declare i32 @personality(...)

; A convergent call is never copied, and the remainder is counted all the same.
; CHECK-LABEL: @convergent(
; CHECK-NOT:   urem
; CHECK:       call void @barrier()
; CHECK-NOT:   call void @barrier()
; CHECK:       udiv i32 %x, %d
define void @convergent(ptr %p, i32 %n, i32 %d) convergent {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %r = urem i32 %i, %d
  %at = getelementptr i32, ptr %p, i32 %r
  %x = load i32, ptr %at
  call void @barrier()
  %q = udiv i32 %x, %d
  store i32 %q, ptr %at
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @non_integral(
; CHECK-NOT:   ptrtoint
; CHECK-NOT:   stretch
define void @non_integral(ptr addrspace(1) %p, i32 %n, i32 %d) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %r = urem i32 %i, %d
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %r
  store i32 %i, ptr addrspace(1) %at
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @scalable(
; CHECK:       phi <vscale x 4 x i32>
; CHECK:       urem <vscale x 4 x i32> %v, %d
define void @scalable(ptr %p, ptr %end, <vscale x 4 x i32> %d) {
entry:
  br label %loop
loop:
  %at = phi ptr [ %p, %entry ], [ %next, %loop ]
  %v = phi <vscale x 4 x i32> [ zeroinitializer, %entry ], [ %v.next, %loop ]
  %r = urem <vscale x 4 x i32> %v, %d
  store <vscale x 4 x i32> %r, ptr %at
  %v.next = add <vscale x 4 x i32> %v, splat (i32 1)
  %next = getelementptr <vscale x 4 x i32>, ptr %at, i32 1
  %more = icmp ne ptr %next, %end
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The back edge is an `invoke`, and the only exit is a `catchswitch`, where nothing can be put.
; CHECK-LABEL: @funclets(
; CHECK:       %i = phi i32
; CHECK:       catchswitch
define i16 @funclets(i32 %d) personality ptr @personality {
entry:
  br label %loop
loop:
  %i = phi i16 [ 0, %entry ], [ %next, %loop ]
  %wide = sext i16 %i to i32
  %r = srem i32 %wide, %d
  %next = add nsw i16 %i, 1
  invoke void @may_throw(i32 %r) to label %loop unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind to caller
handler:
  %pad = catchpad within %switch []
  catchret from %pad to label %exit
exit:
  ret i16 %i
}

; CHECK-LABEL: @asm_goto(
; CHECK:       callbr
; CHECK-NOT:   callbr
define i32 @asm_goto(ptr %p, i32 %n, i32 %d) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %x = load atomic i32, ptr %p acquire, align 4
  %q = udiv i32 %x, %d
  callbr void asm "", "r,!i"(i32 %q) to label %latch [label %exit]
latch:
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %i
}

; A cycle with two entries may never end, so the loop around it keeps its test.
; CHECK-LABEL: @irreducible(
; CHECK:       icmp {{.*}} i7 %next,
define void @irreducible(i7 %n, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i7 [ 0, %entry ], [ %next, %latch ]
  br i1 %c, label %one, label %other
one:
  br i1 %c, label %other, label %latch
other:
  br i1 %c, label %one, label %latch
latch:
  %next = add i7 %i, 1
  %more = icmp ult i7 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; Code that cannot be reached may use a counter, and even itself.
; CHECK-LABEL: @unreachable_users(
; CHECK:       %i = phi i32
define void @unreachable_users(i16 %n, i32 %d) {
entry:
  br label %loop
loop:
  %i = phi i16 [ 0, %entry ], [ %next, %loop ]
  %wide = sext i16 %i to i32
  call void @may_throw(i32 %wide)
  %next = add nsw i16 %i, 1
  %more = icmp slt i16 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
dead:
  %self = add i16 %self, %i
  %zero = zext i16 %next to i32
  %less = icmp ult i16 %i, %self
  br i1 %less, label %dead, label %exit
}

; Nothing needs the call, but it ends its block.
; CHECK-LABEL: @quotient_feeds_invoke(
; CHECK:       invoke i32 @pure
define void @quotient_feeds_invoke(i32 %a, i32 %b) personality ptr @personality {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %s = phi i32 [ 0, %entry ], [ %s.next, %body ]
  %q = udiv i32 %i, %a
  %sum = add i32 %q, %s
  %s.next = invoke i32 @pure(i32 %sum) to label %body unwind label %pad
body:
  call void @may_throw(i32 %i)
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %exit
pad:
  %caught = landingpad i32 cleanup
  ret void
exit:
  ret void
}
