; RUN: targetsmith llc --verify --target=riscv32 %s -o - | filecheck %s

; The index becomes a pointer, which also ends the loop, and the constant is made before it.
; CHECK-LABEL: fill:
; CHECK: li [[VALUE:a[0-9]]], 7
; CHECK: [[LOOP:.Lfill.[0-9]+]]:
; CHECK-NEXT: sw [[VALUE]], 0([[P:a[0-9]]])
; CHECK-NEXT: addi [[P]], [[P]], 4
; CHECK-NEXT: bne [[P]], {{a[0-9]}}, [[LOOP]]
define void @fill(ptr %a, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %p = getelementptr i32, ptr %a, i32 %i
  store i32 7, ptr %p
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; With another way out, 4 * n may wrap round to an early address, so a count ends the loop.
; CHECK-LABEL: search:
; CHECK-NOT: slli {{.*}}, a1, 2
; CHECK: .size search
define i32 @search(ptr %a, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %latch]
  %p = getelementptr i32, ptr %a, i32 %i
  %v = load i32, ptr %p
  %found = icmp eq i32 %v, 0
  br i1 %found, label %exit, label %latch
latch:
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %v
}

; A call in a loop stays direct.
; CHECK-LABEL: calls:
; CHECK: call more
; CHECK-NEXT: bnez a0,
declare zeroext i1 @more()
define void @calls() {
entry:
  br label %loop
loop:
  %again = call zeroext i1 @more()
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; The index is needed after the loop, so its step comes first and no trip copies it.
; CHECK-LABEL: first_large:
; CHECK: [[LOOP:.Lfirst_large.[0-9]+]]:
; CHECK-NOT: mv
; CHECK: blt {{.*}}, [[LOOP]]
define i32 @first_large(ptr %a, i32 %limit, i32 %start) {
entry:
  br label %loop
loop:
  %i = phi i32 [%start, %entry], [%next, %loop]
  %p = getelementptr i32, ptr %a, i32 %i
  %v = load i32, ptr %p
  %next = add i32 %i, 1
  %small = icmp slt i32 %v, %limit
  br i1 %small, label %loop, label %exit
exit:
  store i32 %i, ptr %a
  ret i32 %v
}

; A count that is known to start above its bound hands the test to the pointer.
; CHECK-LABEL: downwards:
; CHECK: [[LOOP:.Ldownwards.[0-9]+]]:
; CHECK-NEXT: sw zero,
; CHECK-NEXT: addi [[P:a[0-9]]], {{a[0-9]}}, -4
; CHECK-NEXT: bne [[P]], {{a[0-9]}}, [[LOOP]]
define void @downwards(ptr %a, i32 %n) {
entry:
  %some = icmp sgt i32 %n, 0
  br i1 %some, label %loop, label %exit
loop:
  %i = phi i32 [%n, %entry], [%next, %loop]
  %next = add i32 %i, -1
  %p = getelementptr i32, ptr %a, i32 %next
  store i32 0, ptr %p
  %again = icmp ugt i32 %i, 1
  br i1 %again, label %loop, label %exit
exit:
  ret void
}
