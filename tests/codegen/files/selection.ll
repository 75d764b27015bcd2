; RUN: targetsmith llc --verify --target=riscv32 %s -o - | filecheck %s

; CHECK-LABEL: offset:
; CHECK-NEXT: lw a0, 12(a0)
; CHECK-NEXT: ret
define i32 @offset(ptr %p) nounwind {
  %q = getelementptr i32, ptr %p, i32 3
  %v = load i32, ptr %q
  ret i32 %v
}

; The load takes the extension that its user wants.
; CHECK-LABEL: extension:
; CHECK-NEXT: lh a0, 0(a0)
; CHECK-NEXT: ret
define i32 @extension(ptr %p) nounwind {
  %v = load i16, ptr %p
  %w = sext i16 %v to i32
  ret i32 %w
}

; A hard-wired zero needs no instruction, and the store needs no mask.
; CHECK-LABEL: stores:
; CHECK-NEXT: sw zero, 0(a0)
; CHECK-NEXT: sb a1, 0(a0)
; CHECK-NEXT: ret
define void @stores(ptr %p, i32 %v) nounwind {
  store volatile i32 0, ptr %p
  %m = and i32 %v, 255
  %b = trunc i32 %m to i8
  store volatile i8 %b, ptr %p
  ret void
}

; CHECK-LABEL: tail:
; CHECK-NEXT: tail extension
define i32 @tail(ptr %p) nounwind {
  %v = tail call i32 @extension(ptr %p)
  ret i32 %v
}

; The 64-bit argument skips a1, as the psABI has it.
; CHECK-LABEL: variadic_pair:
; CHECK-DAG: li a2, 2
; CHECK-DAG: li a3, 1
; CHECK: call print
declare void @print(i32, ...)
define void @variadic_pair() nounwind {
  call void (i32, ...) @print(i32 0, i64 4294967298)
  ret void
}

; CHECK-LABEL: neighbours:
; CHECK: addi [[BASE:a[0-9]]], {{.*}}, %lo(first)
; CHECK-NEXT: sw zero, 0([[BASE]])
; CHECK-NEXT: sw zero, 4([[BASE]])
; CHECK-NEXT: sw zero, 8([[BASE]])
@first = internal global i32 1
@second = internal global i32 2
@third = internal global i32 3
define void @neighbours() nounwind {
  store i32 0, ptr @first
  store i32 0, ptr @second
  store i32 0, ptr @third
  ret void
}

; The caller may rely on the extension of an undefined result, but on nothing of poison.
; CHECK-LABEL: undefined_result:
; CHECK-NEXT: li a0, 0
define zeroext i8 @undefined_result() nounwind {
  ret i8 undef
}

; CHECK-LABEL: poison_result:
; CHECK-NEXT: ret
define zeroext i8 @poison_result() nounwind {
  ret i8 poison
}
