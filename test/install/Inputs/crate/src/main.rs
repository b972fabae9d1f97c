#[inline(never)]
fn multiply(n: usize, c: &mut [f64], a: &[f64], b: &[f64]) {
    for i in 0..n {
        for j in 0..n {
            for k in 0..n {
                c[i * n + j] += a[i * n + k] * b[k * n + j];
            }
        }
    }
}

fn main() {
    let n = std::env::args().nth(1).map_or(99, |size| size.parse().expect("a size"));
    let a: Vec<_> = (0..n * n).map(|i| (i % 7) as f64).collect();
    let (b, mut c) = (a.clone(), vec![0.0; n * n]);
    multiply(n, &mut c, &a, &b);
    println!("sum {}", c.iter().sum::<f64>());
}
