; The whole of both printers' output, which docs/scops.md describes.
; RUN: %opt -passes='print<rust-scops>' -disable-output %s 2>&1 | FileCheck %s --match-full-lines
; RUN: %opt -passes='print<rust-scops-json>' -disable-output %s 2>&1 \
; RUN:   | python3 -m json.tool --sort-keys | FileCheck %s --check-prefix=JSON

; CHECK:      Models of function 'column_sums':
; CHECK-NEXT: Model of depth 2 at %rows
; CHECK-NEXT: parameter n = %n
; CHECK-NEXT: context [n] -> { : n >= 1 }
; CHECK-NEXT: assume 1 <= n <= 268435456
; CHECK-NEXT: assume sums and a do not overlap
; CHECK-NEXT: memory i64 a[0 .. n - 1 by 8*n][0 .. n - 1 by 8] at %a
; CHECK-NEXT: memory i64 sums[0 .. n - 1 by 8] at %sums
; CHECK-NEXT: S0: sums[i1] = sums[i1] + a[i0][i1];
; CHECK-NEXT: domain [n] -> { S0[i0, i1] : i0 >= 0 and i0 <= n - 1 and i1 >= 0 and i1 <= i0 }
; CHECK-NEXT: schedule [n] -> { S0[i0, i1] -> [0, i0, 0, i1, 0] }
; CHECK-NEXT: reduction in any order
; CHECK-NEXT: read [n] -> { S0[i0, i1] -> sums[i1] }
; CHECK-NEXT: read [n] -> { S0[i0, i1] -> a[i0, i1] }
; CHECK-NEXT: write [n] -> { S0[i0, i1] -> sums[i1] }

; JSON: "function": "column_sums",
; JSON: "stride": "8*n"
; JSON: "kind": "write",
; JSON-NEXT: "relation": "[n] -> { S0[i0, i1] -> sums[i1] }"
; JSON: "version": 1

define void @column_sums(i64 %n, ptr %sums, ptr %a) {
entry:
  br label %rows

rows:
  %i = phi i64 [ 0, %entry ], [ %i.next, %row.end ]
  %start = mul i64 %i, %n
  %row = getelementptr i64, ptr %a, i64 %start
  br label %columns

columns:
  %j = phi i64 [ 0, %rows ], [ %j.next, %columns ]
  %from = getelementptr i64, ptr %row, i64 %j
  %to = getelementptr i64, ptr %sums, i64 %j
  %term = load i64, ptr %from
  %old = load i64, ptr %to
  %new = add i64 %old, %term
  store i64 %new, ptr %to
  %j.next = add i64 %j, 1
  %more = icmp ult i64 %j, %i
  br i1 %more, label %columns, label %row.end

row.end:
  %i.next = add i64 %i, 1
  %done = icmp eq i64 %i.next, %n
  br i1 %done, label %exit, label %rows

exit:
  ret void
}
